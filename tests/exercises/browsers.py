"""Headless browsers that see no maths font, whatever the machine has installed."""

import os
import shutil
import subprocess

import pytest

BROWSERS = ("chromium", "firefox")
_CHROMIUM_FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-sync
    --disable-background-networking --disable-component-update"""


def _one_text_font(folder):
    """An environment in which fontconfig knows a single font."""
    if not shutil.which("fc-match"):
        return dict(os.environ)
    font = subprocess.check_output(["fc-match", "-f", "%{file}", "monospace"], text=True)
    (folder / "fonts").mkdir()
    shutil.copy(font, folder / "fonts")
    settings = f"<fontconfig><dir>{folder}/fonts</dir><cachedir>{folder}</cachedir></fontconfig>"
    (folder / "fonts.conf").write_text(settings)
    return os.environ | {"FONTCONFIG_FILE": str(folder / "fonts.conf")}


def started(name, folder):
    webdriver = pytest.importorskip("selenium.webdriver")
    programs = {"chromium": ("chromium", "chromium-browser"), "firefox": ("firefox-esr", "firefox")}
    program = next(filter(None, map(shutil.which, programs[name])), None)
    driver = shutil.which("chromedriver" if name == "chromium" else "geckodriver")
    if not (program and driver):
        pytest.skip(f"needs {name} and its driver")
    environment = _one_text_font(folder)
    if name == "firefox":
        options = webdriver.FirefoxOptions()
        options.binary_location = program
        options.add_argument("-headless")
        return webdriver.Firefox(options, webdriver.FirefoxService(driver, env=environment))
    options = webdriver.ChromeOptions()
    options.binary_location = program
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    for flag in [*_CHROMIUM_FLAGS.split(), *["--no-sandbox"] * is_root]:
        options.add_argument(flag)
    return webdriver.Chrome(options, webdriver.ChromeService(driver, env=environment))


def visit(browser, path, width=None):
    """A window cannot be as narrow as a phone, so a page of a given width is put in a frame."""
    if width:
        frame = path.with_name("frame.html")
        style = f"width: {width}px; height: 700px; border: 0"
        frame.write_text(f'<body style="margin: 0"><iframe src="{path.name}" style="{style}">')
        browser.get(frame.as_uri())
        browser.switch_to.frame(0)
    else:
        browser.get(path.as_uri())
    browser.execute_async_script(
        "document.body.offsetHeight; document.fonts.ready.then(() => arguments[0]())"
    )
