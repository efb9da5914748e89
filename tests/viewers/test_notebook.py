"""A flame graph as a notebook shows it: in a frame that cannot reach the page."""
import sys

from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

from support.program import BUILD, FIXTURES


def test_it_zooms_inside_its_frame(driver, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", [str(BUILD / "python"), *sys.path])
    import reperf

    page = tmp_path / "notebook.html"
    page.write_text(reperf.open(FIXTURES / "s390x/tiny-dwarf/perf.data", symdir=FIXTURES)._repr_html_())
    driver.get(page.as_uri())
    driver.switch_to.frame(0)
    try:
        box = driver.find_element(By.XPATH, "//*[*[local-name()='title' and starts-with(., 'tail_target')]]"
                                            "/*[local-name()='rect']")
        width = float(box.get_attribute("width"))
        driver.execute_script("arguments[0].dispatchEvent(new MouseEvent('click', {bubbles: true}))", box)
        WebDriverWait(driver, 20).until(lambda _: float(box.get_attribute("width")) > 3 * width)
        assert driver.execute_script("try { return !!parent.document } catch { return false }") is False
    finally:
        driver.switch_to.default_content()
