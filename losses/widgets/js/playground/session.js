// A page and its worker. The worker trains for one short slice per message, so the page decides
// what happens next. One request is out at a time, so a drag builds no queue.

// New settings wait for the present slice to end, and then for one of their own.
const SLICE_MS = 18;
// Scoring and drawing take as long as a slice of training, so most slices send no frame.
const SLICES_PER_FRAME = 5;

/**
 * The worker's side. Settings start a new run; null continues the present one.
 * @template {{ advance(milliseconds: number): unknown, done: boolean, frame(): unknown }} R
 * @param {new (settings: any, previous?: R) => R} Run
 */
export function serveSession(Run) {
  /** @type {R} */
  let run;
  let slices = 0;
  self.onmessage = ({ data: settings }) => {
    if (settings) [run, slices] = [new Run(settings, run), 0];
    run.advance(SLICE_MS);
    const due = slices++ % SLICES_PER_FRAME === 0 || run.done;
    self.postMessage(due ? run.frame() : null);
  };
}

/**
 * Start a worker. A run is dropped as soon as newer settings wait. Its first frame is still shown,
 * or a steady drag would never change the picture.
 * @template Frame
 * @param {string} source The worker's script.
 * @param {(frame: Frame, final: boolean) => void} show
 * @param {(reason: string) => void} fail
 */
export function startSession(source, show, fail) {
  const url = URL.createObjectURL(new Blob([source], { type: "text/javascript" }));
  const worker = new Worker(url);
  /** @type {object | null} */
  let waiting = null;
  /** @type {"idle" | "starting" | "continuing"} */
  let phase = "idle";

  function request() {
    phase = waiting ? "starting" : "continuing";
    worker.postMessage(waiting);
    waiting = null;
  }

  worker.onmessage = ({ data: frame }) => {
    const stale = waiting !== null && phase === "continuing";
    const final = Boolean(frame?.done) && waiting === null;
    if (final) phase = "idle";
    else request();
    if (frame && !stale) show(frame, final);
  };
  worker.onerror = (event) => {
    phase = "idle";
    fail(event.message || "the browser did not start the worker");
  };

  return {
    /** @param {object} settings */
    train(settings) {
      waiting = settings;
      if (phase === "idle") request();
    },
    stop() {
      worker.terminate();
      URL.revokeObjectURL(url);
    },
  };
}
