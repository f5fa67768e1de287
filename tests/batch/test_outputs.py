import pytest

from nucseg.batch.job import BatchError
from nucseg.embedded import Pipeline, Workspace, make_module
from nucseg.workbench import Workbench

from nucseg.batch.engine.outputs import keep_files_apart, require_mergeable  # isort: skip


@pytest.mark.parametrize(
    ("name", "values", "remedy"),
    [
        ("ExportToDatabase", {"db_type": "MySQL"}, "Choose SQLite"),
        ("ExportToDatabase", {"db_type": "SQLite", "want_image_thumbnails": True}, "Switch them off"),
        ("CreateBatchFiles", {}, "Untick"),
        ("MeasureObjectSkeleton", {"wants_objskeleton_graph": True}, "Do not export"),
        ("SaveImages", {"pathname": "Same folder as image|"}, "Default Output Folder"),
        ("SaveImages", {"pathname": "Default Output Folder sub-folder|../up"}, "Default Output Folder"),
        ("ExportToSpreadsheet", {"directory": "Elsewhere...|tables"}, "Default Output Folder"),
    ],
)
def test_an_export_that_cannot_be_merged_is_refused(name, values, remedy):
    pipeline, module = Pipeline(), make_module(name, **values)
    module.set_module_num(1)
    pipeline.add_module(module)
    with pytest.raises(BatchError, match=f"{name}, module 1.*{remedy}"):
        require_mergeable(pipeline)


def test_files_that_would_collide_get_subfolders():
    bench = Workbench()
    module = make_module("SaveImages", file_image_name="DNA")
    module.set_module_num(1)
    bench.pipeline.add_module(module)
    workspace = Workspace(bench.pipeline, module, None, None, bench.measurements, None)

    def saved(*names):
        sets = [{"number": number, "name": name, "subfolders": {}} for number, name in enumerate(names, 1)]
        for each in sets:
            bench.measurements["Image", "FileName_DNA", each["number"]] = each["name"].split("/")[-1]
        return keep_files_apart(workspace, [sets])

    assert saved("p/a.tif", "q/b.tif") == ["a.tiff", "b.tiff"]
    assert saved("p/a.tif", "q/A.tif") == ["p/a.tiff", "q/A.tiff"]
    assert saved("p/a.tif", "p/a.png") == ["p/image_1/a.tiff", "p/image_2/a.tiff"]
