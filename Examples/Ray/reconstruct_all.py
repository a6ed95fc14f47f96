"""Reconstructs a folder of recordings on a Ray cluster, and writes one table of results.

Every node must see both folders at the same paths, and have the program. Run it again to resume.
"""

import argparse
import csv
import json
import os
import shlex
import subprocess
import sys
from collections import deque
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import ray
from ray.exceptions import RayError

MAX_TRIES = 3
POLL_SECONDS = 5
COLUMNS = ("recording", "status", "model", "seconds", "triangles", "gpu", "warnings", "error")

Report = dict[str, Any]


@dataclass(frozen=True)
class Job:
    recording: Path
    model: Path
    tries: int = 0
    gpus: int = 0

    @property
    def report_file(self) -> Path:
        return self.model.with_name(self.model.name + ".json")

    def report(self) -> Report:
        try:
            return dict(json.loads(self.report_file.read_bytes()))
        except (OSError, ValueError):
            return {"error": "it has not been run"}

    def is_done(self) -> bool:
        return "error" not in self.report() and self.model.exists()


def reconstruct(job: Job, command: list[str]) -> Report:
    """Runs on a node. Vulkan does not heed CUDA_VISIBLE_DEVICES, so the GPU is named outright."""
    gpu = "".join(map(str, ray.get_gpu_ids()))
    words = [str(job.recording), "-o", str(job.model), "--backend", "auto" if gpu else "cpu"]
    environment = os.environ | {"SCANLOOM_GPU": gpu}
    try:
        run = subprocess.run(command + words, capture_output=True, env=environment, check=False)
    except OSError as error:
        return {"error": str(error)}
    try:
        return dict(json.loads(run.stdout), gpu=gpu)
    except ValueError:
        last_words = run.stderr.decode(errors="replace").strip()[-500:]
        return {"error": f"the program ended with status {run.returncode}: {last_words}"}


def run_all(jobs: list[Job], command: list[str], threads: int) -> None:
    """Ray places the jobs. Holding most of them back lets each ask for a GPU only if one is free."""
    task = ray.remote(num_cpus=threads, max_retries=0)(reconstruct)
    waiting = deque(jobs)
    running: dict[Any, Job] = {}
    while waiting or running:
        resources = ray.cluster_resources()
        gpu_count = resources.get("GPU", 0)
        # One job more than fits keeps the nodes busy, and tells an autoscaler to grow.
        while waiting and len(running) <= resources.get("CPU", 0) // threads:
            has_free_gpu = sum(job.gpus for job in running.values()) < gpu_count
            job = replace(waiting.popleft(), gpus=int(has_free_gpu))
            running[task.options(num_gpus=job.gpus).remote(job, command)] = job
        for reference, job in running.items():
            if job.gpus > gpu_count:
                ray.cancel(reference, force=True)
        for reference in ray.wait(list(running), timeout=POLL_SECONDS)[0]:
            job = running.pop(reference)
            try:
                report = ray.get(reference)
            except RayError as error:
                if job.tries + 1 < MAX_TRIES:
                    waiting.append(replace(job, tries=job.tries + 1))
                    continue
                report = {"error": f"its worker was lost {MAX_TRIES} times: {error}"}
            job.report_file.write_text(json.dumps(report))
            print(f"{job.recording.name!r}: {report.get('error', 'done')}", flush=True)


def cell(value: object) -> str:
    """A spreadsheet would run a name that starts like a formula."""
    text = str(value)
    return "'" + text if text.startswith(tuple("=+-@\t\r")) else text


def write_table(jobs: list[Job], path: Path) -> None:
    with path.open("w", newline="", encoding="utf-8", errors="backslashreplace") as file:
        table = csv.writer(file)
        table.writerow(COLUMNS)
        for job in jobs:
            report, is_done = job.report(), job.is_done()
            row = report | {
                "recording": job.recording.name,
                "status": "done" if is_done else "failed",
                "model": job.model.name if is_done else "",
                "seconds": report.get("seconds", {}).get("total", ""),
                "warnings": "; ".join(report.get("warnings", [])),
            }
            table.writerow(cell(row.get(column, "")) for column in COLUMNS)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("recordings", type=Path, help="a folder of recordings, each a folder or a file")
    add("output", type=Path, help="the folder for the models, their reports and results.csv")
    add("--address", default="auto", help="the cluster; 'local' starts one on this machine")
    add("--program", default="scanloom", help="the program's name or path on the nodes")
    add("--format", default="glb", help="the models' file extension (default: glb)")
    add("--threads", type=int, default=2, help="the cores for each job (default: 2)")
    add("--options", default="", help="more words for reconstruct, as --options='--voxel 0.01'")
    arguments = parser.parse_args()
    folder, output = arguments.recordings.resolve(), arguments.output.resolve()
    if not folder.is_dir() or folder == output:
        parser.error(f"{folder} must be a folder, and not the one for the output")
    output.mkdir(parents=True, exist_ok=True)
    paths = sorted(path for path in folder.iterdir() if path.name[0] != "." and path != output)
    jobs = [Job(path, output / f"{path.name}.{arguments.format}") for path in paths]

    ray.init(address=arguments.address)
    nodes = ray.nodes()  # type: ignore[no-untyped-call]
    most_cores = int(max(node["Resources"].get("CPU", 1) for node in nodes if node["Alive"]))
    threads = max(1, min(arguments.threads, most_cores))
    program = os.path.abspath(arguments.program) if "/" in arguments.program else arguments.program
    command = [program, "reconstruct", "--json", "--threads", str(threads)]
    try:
        unfinished = [job for job in jobs if not job.is_done()]
        run_all(unfinished, command + shlex.split(arguments.options), threads)
    finally:
        write_table(jobs, output / "results.csv")
    failures = sum(not job.is_done() for job in jobs)
    print(f"{len(jobs) - failures} done, {failures} failed: see {output / 'results.csv'}")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
