"""An Android app in the web report and the flame graph."""
from selenium.webdriver.common.by import By
from support.simpleperf import PID, App

METHOD = f"com.{'example.' * 60}Game$Loop.tick"


def game(tmp_path):
    """Its render thread is busier than its main thread."""
    app = App(product_props="Acme:Phone <5>:kiwi", android_version="14", app_package_name="com.example.game",
              app_type="debuggable", timestamp=1700000000)
    [interpret] = app.add_file("/apex/lib64/libart.so", "interpret")
    for path in "/data/app/base.apk!/classes.dex", "perf.data_jit_app_cache:0-99", "perf.data_jit_app_cache:99-200":
        app.stack(*app.add_file(path, METHOD), interpret)
    [draw] = app.add_file("/system/lib64/libhwui.so", "draw")
    app.comm(PID, "RenderThread", tid=PID + 1)
    for _ in range(6):
        app.sample(PID, draw, tid=PID + 1)
    return "-i", app.write(tmp_path / "perf.data")


def test_report(show, tmp_path):
    page = show("a.html", *game(tmp_path))
    assert page.text("#about").startswith(
        "Acme Phone <5> (kiwi), Android 14, com.example.game, debuggable, 2023-11-14 22:13:20 UTC")
    assert [row[2:4] for row in page.rows("#functions")] == [["6", "draw"], ["3", "…Game$Loop.tick"]]
    assert "JIT" in page.text("#legend")
    assert "app" in [name.text for name in page.browser.find_elements(By.CSS_SELECTOR, "#timeline b")]


def test_package_gives_way_to_the_method(show, tmp_path):
    texts = show("a.svg", *game(tmp_path)).browser.find_elements(By.CSS_SELECTOR, "#frames text")
    assert "…Game$Loop.tick" in [text.text for text in texts]
