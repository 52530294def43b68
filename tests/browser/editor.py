"""Typing and pasting in the matrix editor, and reading it."""

from playwright.sync_api import expect

from tests.browser.probe import press

M = [[0, 1, 3], [2, 0, 1.5], [9, 4, 0]]
NAMES = ["none", "mild", "severe"]
BARE = "0\t1\t3\n2\t0\t1.5\n9\t4\t0"
NAMED = "\tnone\tmild\tsevere\nnone\t0\t1\t3\nmild\t2\t0\t1.5\nsevere\t9\t4\t0"
DEFAULT = ["grade 0", "grade 1", "grade 2"]
PASTE = """(input, text) => {
  const clipboardData = new DataTransfer();
  clipboardData.setData("text/plain", text);
  input.focus();
  input.dispatchEvent(new ClipboardEvent("paste", { clipboardData, cancelable: true }));
}"""
READ = """(widget) => {
  const values = (it) => [...widget.querySelectorAll(it)].map((input) => input.value);
  const [names, cells] = [values(".lw-renaming input"), values("input.lw-cell").map(Number)];
  return [names.map((_, i) => cells.slice(i * names.length, (i + 1) * names.length)), names];
}"""


def cell(widget, row, column):
    return widget.locator(".lw-editable tr").nth(row + 2).locator("input").nth(column)


def table(widget):
    """The matrix and the names in the editor."""
    return tuple(widget.evaluate(READ))


def message(widget):
    return widget.locator(".lw-editor > [role=alert]")


def copied(page, widget, label):
    page.evaluate("navigator.clipboard.writeText('')")
    press(widget, label)
    expect(widget.locator(".lw-copy", has_text=label)).to_contain_text("Copied")
    return page.evaluate("navigator.clipboard.readText()")
