"""The example notebook, in a real kernel."""

from pathlib import Path

import nbclient
import nbformat
import pytest


@pytest.mark.slow
def test_the_notebook_goes_from_a_frame_to_a_served_model(tmp_path):
    notebook = nbformat.read(Path(__file__).parents[2] / "docs/notebook.ipynb", as_version=4)
    nbclient.execute(notebook, cwd=str(tmp_path))
    shown = [
        out.data for cell in notebook.cells for out in cell.get("outputs", []) if "data" in out
    ]
    _, verdict, asked, found, _, scores, _, served, status = shown
    assert verdict["text/plain"] == "'pushed'"
    assert "<p>We log our hours in Harvest" in asked["text/html"]
    assert "Upload your receipts" in found["text/html"] and "accuracy" in scores["text/html"]
    assert "All source code is kept in GitLab" in served["text/plain"]
    assert status["text/plain"] == "0"
