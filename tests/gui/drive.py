"""Run inside CellProfiler's own Python, under Xvfb: use its window as a new user would.

Arguments: the plugins folder, a folder for results, one for screenshots, then pipeline=samples pairs.
"""

import os
import subprocess
import sys
import time
import traceback
from pathlib import Path

import cellprofiler.gui.app
import cellprofiler_core.preferences as preferences
import matplotlib
import wx

PLUGINS, RESULTS, SHOTS = map(Path, sys.argv[1:4])
PATIENCE = 240  # seconds


def shoot(name):
    yield from pause(0.8)
    subprocess.run(["import", "-window", "root", SHOTS / f"{name}.png"], check=True)


def pause(seconds):
    end = time.monotonic() + seconds
    yield from until(lambda: time.monotonic() > end)


def until(condition):
    end = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < end, "nothing happened"
        yield


def close_other_windows(frame):
    for window in wx.GetTopLevelWindows():
        if window is not frame and window.IsShown():
            window.Close()


def add_each_module(frame):
    controller, pipeline = frame.pipeline_controller, frame.pipeline
    for path in sorted(PLUGINS.glob("[!_]*.py")):
        name = path.read_text(encoding="utf-8").split()[1]
        frame.ProcessEvent(wx.CommandEvent(wx.wxEVT_MENU, controller.module_name_to_menu_id[name]))
        yield from pause(0.5)
        module = next(each for each in pipeline.modules() if each.module_name == name)
        frame.pipeline_list_view.select_one_module(module.module_num)
        yield from shoot(f"settings {name}")
        ticked = set()
        for _ in range(3):  # an answer can bring up further questions
            for setting in module.visible_settings():
                if type(setting).__name__ == "Binary" and not setting.value and setting.key() not in ticked:
                    ticked.add(setting.key())
                    yield from answer_yes(frame, setting)
        yield from shoot(f"settings {name}, all")
        frame.do_help_modules([module])
        yield from shoot(f"help {name}")
        close_other_windows(frame)


def answer_yes(frame, setting):
    yield from pause(0.4)
    buttons = frame.FindWindowByName(str(setting.key()))
    buttons.SetStringSelection("Yes")
    event = wx.CommandEvent(wx.wxEVT_RADIOBOX, buttons.GetId())
    event.SetEventObject(buttons)
    buttons.ProcessEvent(event)
    yield from until(lambda: setting.value)


def save_and_reload(frame, name):
    def values():
        return [[each.unicode_value for each in module.settings()] for module in frame.pipeline.modules()]

    before, project = values(), str(RESULTS / f"{name}.cpproj")
    frame.pipeline_controller.do_save_workspace(project)
    frame.pipeline_controller.do_create_workspace()
    yield from pause(0.3)
    assert values() != before
    frame.pipeline_controller.do_open_workspace(project)
    yield from pause(0.5)
    assert values() == before


def use_pipeline(frame, name, samples):
    controller, pipeline = frame.pipeline_controller, frame.pipeline
    controller.do_create_workspace()
    controller.do_load_pipeline(str(PLUGINS / "nucseg_pipelines" / f"{name}.cppipe"))
    controller.on_pathlist_drop_files(0, 0, [str(PLUGINS / "nucseg_samples" / samples)])
    yield from until(lambda: pipeline.file_list)
    yield from pause(1)
    yield from save_and_reload(frame, name)
    pipeline.test_valid()

    set_output(RESULTS / f"{name} test mode")
    assert controller.start_debugging()
    for module in pipeline.modules()[4:]:
        module.show_window = (PLUGINS / f"{module.module_name.lower()}.py").exists()
        assert controller.do_step(module), module.module_name
        if module.show_window:
            yield from shoot(f"{name}, {module.module_name}")
            close_other_windows(frame)
    controller.stop_debugging()

    set_output(RESULTS / name)
    controller.do_analyze_images()
    yield from until(lambda: not controller.is_running())
    yield from shoot(f"{name}, analysed")
    close_other_windows(frame)


def set_output(folder):
    folder.mkdir()
    preferences.set_default_output_directory(str(folder))


def tour(frame):
    yield from add_each_module(frame)
    yield from save_and_reload(frame, "all modules")
    for pair in sys.argv[4:]:
        print(f"Using {pair}", flush=True)
        yield from use_pipeline(frame, *pair.split("="))


def fail(*error):
    traceback.print_exception(*error)
    subprocess.run(["import", "-window", "root", SHOTS / "failure.png"])
    os._exit(1)


def advance(steps):
    try:
        next(steps)
    except StopIteration:
        os._exit(0)
    wx.CallLater(100, advance, steps)


def refuse_dialogs():
    """An error or a question would wait for ever."""
    for window in wx.GetTopLevelWindows():
        if isinstance(window, wx.Dialog) and window.IsModal():
            raise AssertionError(f"CellProfiler asks: {window.GetTitle()}")
    wx.CallLater(2000, refuse_dialogs)


if __name__ == "__main__":
    matplotlib.use("WXAgg")
    app = cellprofiler.gui.app.App(0)
    preferences.set_show_analysis_complete_dlg(False)
    preferences.set_show_exiting_test_mode_dlg(False)
    sys.excepthook = fail
    app.frame.SetSize(0, 0, 1280, 900)
    wx.CallLater(1000, advance, tour(app.frame))
    wx.CallLater(1000, refuse_dialogs)
    app.MainLoop()
