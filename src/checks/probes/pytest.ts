// A pytest plugin, found through an entry point on PYTHONPATH. Unlike one named in PYTEST_ADDOPTS,
// it cannot break a run that has lost that path.
const PLUGIN = String.raw`
import json, os, sys, time

HERE = os.path.dirname(__file__)
with open(os.path.join(HERE, "..", "settings.json"), encoding="utf-8") as file:
    SETTINGS = json.load(file)
MESSAGE_CHARS = 2000
running = []


def hide_variables():
    for name in SETTINGS.get("hidden", []):
        os.environ.pop(name, None)


def pytest_pyfunc_call():  # pytest sets its own anew for each test.
    hide_variables()


def leave_environment():
    for addition in SETTINGS["additions"]:
        name, text, separator = addition["name"], addition["text"], addition["separator"]
        padded = separator + os.environ.pop(name, "") + separator
        rest = padded.replace(separator + text + separator, separator)[1:-1]
        if rest:
            os.environ[name] = rest


class Recorder:
    def __init__(self, config):
        self.rootdir = os.path.realpath(str(config.rootdir))
        self.results = {}
        self.file = os.path.join(SETTINGS["reports"], "%020d-%d" % (time.monotonic_ns(), os.getpid()))
        self.prefix = os.path.relpath(self.rootdir, SETTINGS["root"])
        self.ending = os.path.join(SETTINGS["endings"], os.path.basename(self.file))
        self.interrupted = False

    def note_ending(self, **how):
        with open(self.ending, "w") as file:
            json.dump(dict(runner="pytest", place=self.prefix, **how), file)

    def pytest_sessionstart(self):
        self.note_ending(finished=False)

    def pytest_keyboard_interrupt(self):  # Also called for pytest.exit.
        self.interrupted = True

    def note(self, report, status):
        if self.results.get(report.nodeid, {}).get("status") == "failed":
            return
        name = report.nodeid if self.prefix == "." else self.prefix + "/" + report.nodeid
        self.results[report.nodeid] = result = {"id": name, "status": status}
        if status == "failed":
            result["message"] = report.longreprtext[-MESSAGE_CHARS:]

    def pytest_collectreport(self, report):
        if not report.passed:
            self.note(report, report.outcome)

    def pytest_runtest_logreport(self, report):
        if report.failed or report.skipped or (report.passed and report.when == "call"):
            self.note(report, report.outcome)

    def pytest_sessionfinish(self, session, exitstatus):
        if self.results or exitstatus in (0, 5):  # 5: no tests were collected
            with open(self.file, "a") as file:
                file.writelines(json.dumps(result) + "\n" for result in self.results.values())
        if self.interrupted or session.shouldfail or exitstatus not in (0, 1, 5):
            return
        red = any(result["status"] == "failed" for result in self.results.values())
        if red and exitstatus == 1 and SETTINGS["goOn"]:
            self.note_ending(finished=True, withheld=1)
            session.exitstatus = 0
        else:
            self.note_ending(finished=True)


class Selector:
    def titles(self, file):
        return SETTINGS["only"].get(os.path.relpath(os.path.realpath(str(file)), SETTINGS["root"]))

    def pytest_ignore_collect(self, collection_path):
        skips = collection_path.is_file() and collection_path.name != "__init__.py"
        return True if skips and self.titles(collection_path) is None else None

    def pytest_collection_modifyitems(self, items):
        wanted = lambda item: {"", item.name.split("[")[0]} & set(self.titles(item.path) or [])
        items[:] = filter(wanted, items)


def pytest_configure(config):
    running.append(config)
    config.add_cleanup(running.pop)
    if len(running) > 1:  # Started by a test.
        return
    leave_environment()
    hide_variables()
    config.option.maxfail = 0
    config.option.continue_on_collection_errors = True
    if not hasattr(config, "workerinput") and not config.option.collectonly:
        config.pluginmanager.register(Recorder(config))
        if "only" in SETTINGS:
            config.option.dist, config.option.tx = "no", []  # xdist's workers would run them all.
            config.pluginmanager.register(Selector())
`;

/** The files of a folder on PYTHONPATH. */
export const PYTEST_PLUGIN_FILES = {
  'quintet_pytest.py': PLUGIN,
  'quintet_pytest-1.dist-info/METADATA':
    'Metadata-Version: 2.1\nName: quintet-pytest\nVersion: 1\n',
  'quintet_pytest-1.dist-info/entry_points.txt': '[pytest11]\nquintet = quintet_pytest\n',
};
