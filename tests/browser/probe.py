"""What a reader can see of a widget, and do to it with a keyboard."""

CONTROLS = ":is(input, select, button):enabled:visible"

# An element's markup with the attributes sorted. A redraw edits nodes in place, so their order
# depends on what was drawn before, and says nothing about the picture.
MARKUP = """(element) => {
  const copy = element.cloneNode(true);
  for (const part of [copy, ...copy.querySelectorAll("*")]) {
    for (const name of part.getAttributeNames().sort()) {
      part.setAttributeNode(part.removeAttributeNode(part.getAttributeNode(name)));
    }
  }
  return copy.outerHTML;
}"""

# Everything drawn, without the controls' own echo of their values or the Python line.
_PICTURE = f"""(widget) => {{
  const copy = widget.cloneNode(true);
  const echoes = ".lw-control, .lw-code, .lw-editor, button, .lw-bars:has(input)";
  for (const echo of copy.querySelectorAll(echoes)) echo.remove();
  const canvases = [...widget.querySelectorAll("canvas")].map((it) =>
    it.toDataURL().toLowerCase(),  // so that no "NaN" turns up by chance
  );
  const drawings = [...copy.querySelectorAll(":not([hidden]) > svg")].map({MARKUP});
  for (const hidden of copy.querySelectorAll("[hidden], .lw-error")) hidden.remove();
  return [copy.textContent, ...drawings, ...canvases].join();
}}"""

_SETTLED = f"""async (widget) => {{
  const frame = () => new Promise(requestAnimationFrame);
  await frame();
  for (const end = Date.now() + 20000; widget.querySelector('[aria-busy="true"]'); await frame()) {{
    if (Date.now() > end) throw new Error("the widget is still busy");
  }}
  return ({_PICTURE})(widget);
}}"""


def picture(widget):
    """The widget's drawings and text, once no result is pending."""
    return widget.evaluate(_SETTLED)


def markup(elements):
    """The markup of each element that the locator finds."""
    return elements.evaluate_all(f"(all) => all.map({MARKUP})")


def readout(widget):
    return widget.get_by_role("status").first.inner_text()


def press(widget, label):
    widget.get_by_role("button", name=label, exact=True).press("Enter")


def operate(control):
    """Change a slider, list, box or cell with keys alone."""
    kind, at_end = control.evaluate(
        "(it) => [it.type, it.options ? it.selectedIndex === it.length - 1"
        " : 2 * it.value > Number(it.min) + Number(it.max)]"
    )
    if kind == "range":
        control.press("Home" if at_end else "End")
    elif kind == "select-one":
        control.press("ArrowUp" if at_end else "ArrowDown")
    elif kind in ("text", "number"):
        control.press("ControlOrMeta+a")
        control.press("9")
    else:
        control.press("Space")


def overflow(widget):
    """The parts of a widget that stick out of it sideways, or it out of the window."""
    return widget.evaluate(
        """(widget) => {
          const frame = widget.getBoundingClientRect();
          const [left, right] = [Math.max(frame.left, 0), Math.min(frame.right, innerWidth)];
          return [widget, ...widget.querySelectorAll("*")].filter((part) => {
            const box = part.getBoundingClientRect();
            return box.width > 0 && (box.left < left - 1 || box.right > right + 1);
          }).map((part) => part.outerHTML.slice(0, 120));
        }"""
    )


def collisions(widget):
    """The pairs of a widget's labels that are printed over each other."""
    picture(widget)
    return widget.evaluate(
        """(widget) => {
          const labels = [...widget.querySelectorAll("svg text, dt, dd")].map((label) => {
            const range = document.createRange();
            range.selectNodeContents(label);
            return [label.textContent, range.getBoundingClientRect()];
          });
          // A line of text has about 2 px of air above and below it.
          const overlap = (a, b) =>
            Math.min(a.right, b.right) - Math.max(a.left, b.left) > 1 &&
            Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 4;
          return labels.flatMap(([text, box], i) =>
            labels.slice(0, i).filter((it) => overlap(box, it[1])).map((it) => [text, it[0]]),
          );
        }"""
    )
