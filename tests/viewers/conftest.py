"""These tests need what scripts/install-viewers installs."""
import os
import shutil

import pytest
from selenium import webdriver
from selenium.webdriver.chrome.service import Service

OFFLINE = ["--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-sync",
           "--disable-component-update", "--host-resolver-rules=MAP * ~NOTFOUND"]


@pytest.fixture(scope="session")
def chromium():
    options = webdriver.ChromeOptions()
    sandbox = ["--no-sandbox"] if os.geteuid() == 0 else []
    for argument in ["--headless", "--disable-gpu", "--window-size=1400,1200", *OFFLINE, *sandbox]:
        options.add_argument(argument)
    with webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options) as driver:
        yield driver


@pytest.fixture
def browser(chromium):
    """A test fails if its page logs an error, tries to load anything or runs a hostile name."""
    yield chromium
    assert chromium.get_log("browser") == []
    assert not chromium.execute_script("return window.ran")
