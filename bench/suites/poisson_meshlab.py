"""Screened Poisson at depth 9 from a cloud with normals, beside MeshLab."""

from collections.abc import Iterator
from typing import Any

from bench.harness import Bench, Skip
from bench.table import Row
from bench.worker import Stages

PEER = "MeshLab"


def screened_poisson(stages: Stages, source: str, depth: int, output: str) -> dict[str, Any]:
    """MeshLab's defaults, then the 1% of the vertices with the least density removed."""
    try:
        import pymeshlab
    except ImportError as error:
        raise Skip(f"pymeshlab cannot be loaded: {error}") from error
    meshes = pymeshlab.MeshSet()
    meshes.load_new_mesh(source)
    with stages("poisson"):
        meshes.generate_surface_reconstruction_screened_poisson(depth=depth)
    densities = sorted(meshes.current_mesh().vertex_scalar_array())
    meshes.compute_selection_by_condition_per_vertex(
        condselect=f"q < {densities[len(densities) // 100]}"
    )
    meshes.meshing_remove_selected_vertices()
    meshes.save_current_mesh(output)
    return {"triangles": meshes.current_mesh().face_number()}


def run(bench: Bench) -> Iterator[Row]:
    # Imported here to keep Open3D out of the peer's process, whose memory is measured.
    from bench import accuracy, poisson_jobs

    our_file, their_file = bench.folder / "poisson.ply", bench.folder / "meshlab-poisson.ply"
    cloud = poisson_jobs.oriented_cloud(bench)
    theirs = bench.peer(screened_poisson, cloud, poisson_jobs.DEPTH, their_file)
    ours = bench.scanloom("mesh", cloud, "-o", our_file, "--depth", poisson_jobs.DEPTH)
    our_seconds = ours.seconds - ours.stage("read", "write")
    yield Row("Poisson: time", our_seconds, theirs.stage("poisson"), "s", "lower")
    yield Row("Poisson: peak memory", ours.peak_megabytes, theirs.peak_megabytes, "MB", "lower")
    yield Row("Poisson: triangles", ours.report["triangles"], theirs.report["triangles"])
    yield from accuracy.compared(bench, "Poisson", our_file, their_file)
