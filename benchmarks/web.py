"""How quickly Go answers in the browser, and how the server bears 20 games at once. It needs Chromium.

python benchmarks/web.py browser
python benchmarks/web.py server
"""

import json
import random
import shutil
import subprocess
import sys
import time
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from statistics import median
from tempfile import TemporaryDirectory

import psutil
from playwright.sync_api import sync_playwright

import plyground

PLYGROUND = [sys.executable, "-m", "plyground"]
TIMED_MOVE = """async () => {
    const plies = () => document.querySelectorAll(".moves button").length, before = plies(), began = performance.now();
    const legal = document.querySelectorAll(".cell.legal");
    legal[(before * 7) % legal.length].click();
    while (plies() < before + 2) await new Promise((resume) => setTimeout(resume));
    return performance.now() - began;
}"""
WATCH_FOR_FREEZES = """() => {
    window.longest = 0;
    let last = performance.now();
    setInterval(() => ([longest, last] = [Math.max(longest, performance.now() - last), performance.now()]), 5);
}"""


def browser() -> None:
    """From the click to the bot's stone on the board."""
    with TemporaryDirectory() as folder, sync_playwright() as playwright:
        subprocess.run([*PLYGROUND, "export-site", folder], check=True)
        command = [sys.executable, "-u", "-m", "http.server", "0", "--bind", "127.0.0.1", "--directory", folder]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as host:
            address = host.stdout.readline().split("(")[1].split(")")[0]
            for search in ("Off", "MCTS"):
                page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
                page.goto(f"{address}#go9")
                page.get_by_label(search, exact=True).check()
                page.get_by_text("not judged").wait_for(state="detached")
                page.evaluate(WATCH_FOR_FREEZES)
                times = [page.evaluate(TIMED_MOVE) for _ in range(25) if page.wait_for_selector(".cell.legal")]
                figures = {"median": median(times), "most": max(times), "longest_freeze": page.evaluate("longest")}
                print(search, json.dumps({key: round(milliseconds) for key, milliseconds in figures.items()}))
            host.terminate()


def server(rounds: int = 3) -> None:
    """Each round is 20 games at once, of all kinds, between the bot and random moves."""
    with psutil.Popen([*PLYGROUND, "serve", "--port", "0"], stderr=subprocess.PIPE, text=True) as process:
        address = next(line for line in process.stderr if "http://" in line).split()[2]
        offers = json.load(urllib.request.urlopen(f"{address}/catalogue.json"))["offers"]

        def play(number: int) -> list[float]:
            offer, rng, seconds = offers[number % len(offers)], random.Random(number), []
            position, search = plyground.game(offer["game"]).position(), [*offer["defaults"], "mcts"][-1]
            run = next((run for run in offer["runs"] if run["id"] == offer["defaults"][search]), None)
            question = {
                "game": offer["game"],
                "model": run and run["checkpoints"][run["chosen"]]["id"],
                "simulations": 32,
            }
            while not position.finished:
                body, started = json.dumps(question | {"moves": position.move_names()}).encode(), time.perf_counter()
                request = urllib.request.Request(f"{address}/api/think", body, {"Content-Type": "application/json"})
                position = position.after(position.parse_move(json.load(urllib.request.urlopen(request))["move"]))
                seconds.append(time.perf_counter() - started)
                position = position if position.finished else position.after(rng.choice(position.legal_moves))
            return seconds

        try:
            for number in range(len(offers)):
                play(number)
            for first in range(0, 20 * rounds, 20):
                with ThreadPoolExecutor(20) as pool:
                    seconds = [one for game in pool.map(play, range(first, first + 20)) for one in game]
                figures = {"moves": len(seconds), "median": round(median(seconds), 2), "most": round(max(seconds), 2)}
                print(json.dumps(figures | {"megabytes": process.memory_info().rss // 2**20}), flush=True)
        finally:
            process.terminate()


if __name__ == "__main__":
    {"browser": browser, "server": server}[sys.argv[1]]()
