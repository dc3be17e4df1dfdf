"""Reads videos with the page's own models in Chromium, and saves each as JSON lines of `frame` messages.

    python -m benchmarks.faces FOLDER OUT

FOLDER holds the videos and a `labels.csv` with the columns `file`, `subject` and `label`. OUT gets one file for each
video, and a `labels.csv` that names those that are done, so `gesture-agent evaluate emotion` can read it at any time.
A video that is in OUT already is not read again.
"""

import argparse
import csv
import json
import shutil
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

from playwright.sync_api import Page, Route, sync_playwright

from agent.dashboard.server import STATIC

CHROMIUM_FLAGS = [
    "--enable-unsafe-swiftshader",
    "--disable-quic",
    "--disable-background-networking",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
READ_VIDEO = """async () => {
  const { LandmarkFinder } = await import("/camera/landmarks.js");
  const { videoPictures } = await import("/camera/video.js");
  const [finder, frames] = [new LandmarkFinder(), []];
  for await (const picture of videoPictures(document.querySelector("input").files[0])) {
    const { t, points, facePoints } = await finder.find(picture);
    picture.bitmap.close();
    frames.push({ t, points, face_points: facePoints ?? undefined });
  }
  finder.close();
  return JSON.stringify(frames);
}"""

Row = dict[str, str]


@contextmanager
def bare_page() -> Iterator[Page]:
    """A page with a file picker, which can import the modules of the real one."""

    def serve(route: Route) -> None:
        if path := urlsplit(route.request.url).path[1:]:
            route.fulfill(path=STATIC / path)
        else:
            route.fulfill(body="<input type=file>", content_type="text/html")

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=CHROMIUM_FLAGS)
        context = browser.new_context(viewport={"width": 200, "height": 100})
        context.route("**/*", serve)
        page = context.new_page()
        page.goto("http://127.0.0.1/")
        yield page


def read_video(page: Page, video: Path, subject: str) -> list[dict[str, object]]:
    page.set_input_files("input", video)
    found = json.loads(page.evaluate(READ_VIDEO))
    return [{"type": "frame", "subject": subject, "layout": "mediapipe"} | frame for frame in found]


def interleaved(rows: list[Row]) -> list[Row]:
    """Every person's first clip of each class comes before any second one, so that a partial result is balanced."""
    seen: Counter[tuple[str, str]] = Counter()

    def place(row: Row) -> int:
        seen[row["subject"], row["label"]] += 1
        return seen[row["subject"], row["label"]]

    return sorted(rows, key=place)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("out", type=Path)
    arguments = parser.parse_args()
    with (arguments.folder / "labels.csv").open(encoding="utf-8", newline="") as labels:
        rows = interleaved(list(csv.DictReader(labels)))
    arguments.out.mkdir(parents=True, exist_ok=True)
    with bare_page() as page, (arguments.out / "labels.csv").open("w", 1, "utf-8", newline="") as labels:
        writer = csv.DictWriter(labels, list(rows[0]))
        writer.writeheader()
        for row in rows:
            path = arguments.out / Path(row["file"]).with_suffix(".jsonl").name
            if not path.exists():
                began = time.perf_counter()
                frames = read_video(page, arguments.folder / row["file"], row["subject"])
                path.write_text("".join(json.dumps(frame) + "\n" for frame in frames), encoding="utf-8")
                meshes, seconds = sum("face_points" in frame for frame in frames), time.perf_counter() - began
                print(f"{path.name}: {len(frames)} frames, {meshes} with a mesh, in {seconds:.0f} s", flush=True)
            writer.writerow(row | {"file": path.name})


if __name__ == "__main__":
    main()
