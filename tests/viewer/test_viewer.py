"""The viewer in a real browser."""

import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support import GARDEN, HOSTILE, LATENCY, investigate, run_here, serving_http, wire
from thoughtline import Thoughtline

expect.set_options(timeout=20_000)


@pytest.fixture(scope="module")
def browser():
    path = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("The browser tests need chromium on the PATH.")
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=path) as launched:
        yield launched


@pytest.fixture
def page(browser):
    """Fails the test on any console error, and on any request that leaves the machine."""
    with browser.new_context(viewport={"width": 1400, "height": 900}) as context:
        opened = context.new_page()
        opened.faults = faults = []
        opened.on("console", lambda message: message.type == "error" and faults.append(message.text))
        opened.on("pageerror", lambda error: faults.append(str(error)))
        own = ("http://127.0.0.1", "file:", "data:", "blob:")
        opened.on("request", lambda request: request.url.startswith(own) or faults.append(request.url))
        yield opened
        assert faults == []


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("viewer")


@pytest.fixture(scope="module")
def viewer(home):
    with serving_http(home, "view", "--no-open") as running:
        yield running


@pytest.fixture(scope="module")
def agent(home):
    """Another process, as an agent's server is."""
    with wire(home) as server:
        yield server


def imported(agent, events):
    return agent.command("import", data={"thoughtline": {"version": 1, "tool": "branch", "events": events}})[
        "sessionId"
    ]


def thought(number, text):
    return {"type": "thought", "id": f"{number:016x}", "tool": "branch", "number": number, "text": text}


def test_the_empty_page_says_what_to_do_and_fills_by_itself(tmp_path, page):
    with serving_http(tmp_path, "view", "--no-open") as viewer, Thoughtline(home=tmp_path, checks="off") as memory:
        page.goto(viewer.url)
        expect(page.locator(".message")).to_contain_text("thoughtline install")
        memory.think(GARDEN[0])
        expect(page.locator(".thought")).to_contain_text(GARDEN[0])
        page.goto("about:blank")


def test_a_session_shows_its_conclusion_revision_and_dead_end_and_grows_live(viewer, agent, page):
    session = investigate(agent)
    page.goto(viewer.url)
    page.click(f'#sessions a[href="#/{session}"]')
    expect(page.locator(".outcome p")).to_have_text(LATENCY[2])
    expect(page.locator(".diff del")).to_have_text("4")
    expect(page.locator(".thought.dead")).to_contain_text("Purging the CDN changed nothing.")
    expect(page.locator(".scores li")).to_have_count(2)
    page.keyboard.press("j")
    expect(page.locator(".selected")).to_contain_text(LATENCY[0])
    page.keyboard.press("j")
    expect(page).to_have_url(f"{viewer.url}/#/{session}/2")

    agent.step("A **late** thought with `code`.", 6, sessionId=session, branchId="late")
    expect(page.locator(".thought strong")).to_have_text("late")
    expect(page.locator(".scores li")).to_have_count(3)


def test_a_finding_leads_to_its_passages_in_a_long_session_and_can_be_dismissed(viewer, agent, page):
    events = [thought(number, f"Step {number} says this. And that.") for number in range(1, 2_001)]
    passages = [{"thought": f"{number:016x}", "start": 0, "end": 20} for number in (1_000, 1_900)]
    finding = {
        "type": "finding",
        "id": "f",
        "kind": "contradiction",
        "passages": passages,
        "score": 0.9,
        "sure": True,
        "method": "judge",
    }
    session = imported(agent, [*events, finding])
    page.goto(f"{viewer.url}/#/{session}")
    for number, passage in zip((1_000, 1_900), range(2), strict=True):
        page.locator(".finding .passage").nth(passage).click()
        expect(page.locator(".selected")).to_contain_text(f"Step {number} says")
        expect(page.locator(".selected")).to_be_in_viewport()
    assert "Step 1900 says this" in page.evaluate("[...CSS.highlights.get('quote')].map(String)")
    assert page.locator(".thought").count() < 400
    page.get_by_role("button", name="Dismiss").click()
    expect(page.locator(".findings")).to_contain_text("No open warnings")
    assert agent.command("findContradictions", session)["count"] == 0


def test_search_leads_to_the_thought_also_on_a_phone(viewer, agent, page):
    agent.chain(GARDEN)
    agent.step("Something else, written later.", 1)
    page.set_viewport_size({"width": 380, "height": 700})
    page.goto(viewer.url)
    expect(page.locator(".thought")).to_have_count(1)
    page.keyboard.press("/")
    page.keyboard.type("seaweed")
    page.locator("#sessions .match").click()
    expect(page.locator(".selected")).to_contain_text(GARDEN[2])
    assert page.evaluate("main.scrollWidth <= main.clientWidth")


def test_hostile_text_stays_text_live_and_in_the_exported_page(home, viewer, agent, page, capsys, tmp_path):
    session = agent.command("newSession", goal=HOSTILE[0])["sessionId"]
    for text in HOSTILE:
        agent.add(text, branchId=text, type=text, keyPoints=[text], sessionId=session)
    run_here(capsys, home, "export", session, "-o", tmp_path / "page.html")
    for address in (f"{viewer.url}/#/{session}", (tmp_path / "page.html").as_uri()):
        page.goto(address)
        expect(page.locator(".prose").first).to_have_text(HOSTILE[0])
        expect(page.locator(".prose").nth(1)).to_have_text(HOSTILE[1])
        assert page.locator("main img, main script, .prose a").count() == 0
        assert page.evaluate("window.hacked") is None


def test_the_viewer_asks_for_a_token(tmp_path, page, capsys):
    token = run_here(capsys, tmp_path, "token", "create", "--workspace", "team").out.strip()
    with serving_http(tmp_path) as server:
        server.caller(token).step(LATENCY[0], 1)
        page.goto(server.url)
        page.fill("#token", token)
        page.keyboard.press("Enter")
        expect(page.locator(".thought")).to_contain_text(LATENCY[0])
        page.goto("about:blank")
    page.faults[:] = [fault for fault in page.faults if "401" not in fault]
