// JupyterLab saves only the widgets that the running kernel knows. So once a notebook is reopened
// with a new kernel, the next autosave would drop its widgets, and all that was typed in them.

/** @import { Model } from "./view.js" */

/**
 * The parts of JupyterLab's widget manager that are used here. Other hosts have none of them.
 * @typedef {object} Manager
 * @property {(options: object) => { state: Record<string, object> }} get_state_sync
 * @property {Map<string, { model_id: string, comm_live: boolean }>} [_modelsSync]
 * @property {{ model: { toJSON(): { cells: object[] } } }} [context]
 * @property {boolean} [lwSavesAll]
 */

/**
 * Makes a notebook also save the widgets that have no kernel, for as long as an output shows them.
 * @param {{ model: Model }} host
 */
export function saveWithoutKernel({ model }) {
  const manager = model.widget_manager;
  if (!manager?._modelsSync || !manager.context || manager.lwSavesAll) return;
  manager.lwSavesAll = true;
  const saveLive = manager.get_state_sync.bind(manager);
  manager.get_state_sync = (options) => {
    const orphans = [...(manager._modelsSync?.values() ?? [])].filter((it) => !it.comm_live);
    if (!orphans.length) return saveLive(options);
    let saved;
    try {
      for (const orphan of orphans) orphan.comm_live = true;
      saved = saveLive(options);
    } finally {
      for (const orphan of orphans) orphan.comm_live = false;
    }
    // An output names its widget, which names its layout and its children.
    const unused = new Set(orphans.map((it) => it.model_id));
    const users = [JSON.stringify(manager.context?.model.toJSON().cells)];
    for (const text of users) {
      for (const id of [...unused].filter((it) => text.includes(it))) {
        unused.delete(id);
        users.push(JSON.stringify(saved.state[id]));
      }
    }
    for (const id of unused) delete saved.state[id];
    return saved;
  };
}
