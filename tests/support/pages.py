"""What a user does in the web app's pages, as Playwright steps."""

from playwright.sync_api import expect

JOB_TIMEOUT_MS = 240_000
PHONE_VIEWPORT = {"width": 360, "height": 700}
# Returns whether the page prevented the browser's default, which is to open the file.
DROP_FILES_SCRIPT = """(element, texts) => {
  const dataTransfer = new DataTransfer();
  for (const [name, text] of Object.entries(texts)) dataTransfer.items.add(new File([text], name));
  const options = {dataTransfer, bubbles: true, cancelable: true};
  return ["dragover", "drop"].every((type) => !element.dispatchEvent(new DragEvent(type, options)));
}"""


def get_headword(page):
    return page.locator(".headword")


def get_button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def press_keys(page, keys):
    for key in keys:
        page.keyboard.press(key)


def fill_dialog(page, shortcut, text):
    expect(page.locator("dialog#dialog")).to_be_hidden()  # An open dialog ignores shortcuts.
    page.keyboard.press(shortcut)
    page.locator("dialog[open] :focus").fill(text)
    page.keyboard.press("Enter")


def submit_dialog(page, shortcut, text):
    fill_dialog(page, shortcut, text)
    expect(page.get_by_role("dialog")).to_be_hidden()


def search_entry(page, query, expected_headword=None):
    page.keyboard.press("/")
    page.locator("#search:focus").fill(query)
    page.keyboard.press("Enter")
    expect(get_headword(page)).to_have_text(expected_headword or query)


def assert_counts(page, accepted, rejected, timeout=None):
    expect(page.locator("[data-count=accept]")).to_have_text(str(accepted), timeout=timeout)
    expect(page.locator("[data-count=reject]")).to_have_text(str(rejected), timeout=timeout)


def assert_no_sideways_scroll(page):
    assert page.evaluate("document.documentElement.scrollWidth - innerWidth") <= 0


def drop_files(page, selector, texts_by_name):
    expect(page.locator(selector)).to_be_visible()
    assert page.locator(selector).evaluate(DROP_FILES_SCRIPT, texts_by_name)


def download_export(page, format_label, path):
    page.keyboard.press("x")
    page.get_by_role("radio", name=format_label).check()
    with page.expect_download() as download:
        page.keyboard.press("Enter")
    download.value.save_as(path)
    expect(page.get_by_role("dialog")).to_be_hidden()
    return path


def import_file(page, path):
    with page.expect_file_chooser() as chooser:
        get_button(page, "Import").click()
    chooser.value.set_files(path)
