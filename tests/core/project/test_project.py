"""A `Project` owns its settings and baselines, and can be sent to a worker process."""

from functools import partial

import tcid
from tcid.project.baseline_update import compute_file_entries
from tcid.project.options import build_options
from tcid.project.parallel import map_in_parallel
from tcid.project.project import Project
from tcid.project.runner import Runner

STALE_PARAM = "class Scale {\n  /** @param weight the reading */\n  void record(long grams) {}\n}\n"


def count_findings(project):
    return len(Runner(project, use_judge=False).check_files().findings)


def test_projects_do_not_share_a_baseline(tmp_path):
    (tmp_path / "Scale.java").write_text(STALE_PARAM)
    old_project = Project(tmp_path, build_options())
    assert count_findings(old_project) == 1
    tcid.update_baseline(tmp_path)
    assert count_findings(Project(tmp_path, build_options())) == 0
    assert count_findings(old_project) == 1


def test_projects_do_not_share_settings(tmp_path):
    (tmp_path / "Scale.java").write_text(STALE_PARAM)
    old_project = Project(tmp_path, build_options())
    assert count_findings(old_project) == 1
    (tmp_path / ".tcid.toml").write_text('ignore = ["Scale.java"]')
    assert count_findings(Project(tmp_path, build_options())) == 0
    assert count_findings(old_project) == 1


def test_spawned_worker_loads_its_own_scorer_and_baseline(tmp_path):
    (tmp_path / "Scale.java").write_text(STALE_PARAM)
    tcid.update_baseline(tmp_path)
    project = Project(tmp_path, build_options())
    files = Runner(project, use_judge=False).files
    expected = compute_file_entries(project, files[0])
    assert len(expected.matched_entries) == 1
    assert list(map_in_parallel(partial(compute_file_entries, project), files, 2, start_method="spawn")) == [expected]
