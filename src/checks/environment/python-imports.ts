// Makes Python import the checkout's code where it would import the user's. It looks at where each
// module was found, so it does not matter how that copy was installed, or which interpreter runs.
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { ownModules } from './python-projects.js';

const HOOK = String.raw`
import os, sys
from quintet_checkout import CHECKOUT, ORIGINALS, OWN


def is_tracked(relative):
    from quintet_tracked import TRACKED
    return relative in TRACKED


def is_below(folder, file):
    return (file + os.sep).startswith(folder + os.sep)


def counterpart(file):
    """The checkout's path for one of the user's copy that git tracks. It may have been deleted."""
    real = os.path.realpath(file)
    for original in [] if is_below(CHECKOUT, real) else ORIGINALS:
        if is_below(original, real):
            relative = os.path.relpath(real, original)
            if is_tracked(relative):
                return os.path.normpath(os.path.join(CHECKOUT, relative))
            break


def was_installed_from(project, file):
    """Whether the file came with a copy of the project, and not with a namesake of its module."""
    import json, re
    from importlib import metadata
    from urllib.parse import unquote

    for each in metadata.distributions():
        url = json.loads(each.read_text("direct_url.json") or "{}").get("url", "")
        source = os.path.realpath(unquote(url[7:])) if url.startswith("file://") else None
        named = re.sub(r"[-_.]+", "-", each.metadata.get("Name") or "").lower() == project
        if not (named or (source and counterpart(source))):
            continue
        if os.path.realpath(file).startswith(os.path.realpath(str(each.locate_file(""))) + os.sep):
            if each.files is None or any(str(each.locate_file(one)) == file for one in each.files):
                return True
        elif source and is_below(source, os.path.realpath(file)):
            return True
    return False


def own_module(name, file):
    """The checkout's source of a module that was copied into site-packages, or is another clone's."""
    if name in getattr(sys, "stdlib_module_names", ("json", "re", "email")):
        return None
    ending = "/" + name.replace(".", "/")
    for relative, project in OWN.get(name.rpartition(".")[2], ()):
        if ("/" + relative).endswith(ending) and not is_below(CHECKOUT, os.path.realpath(file)):
            if was_installed_from(project, file):
                return os.path.join(CHECKOUT, relative)


class CheckoutFirst:
    @classmethod
    def find_spec(cls, name, path=None, target=None):
        later = sys.meta_path[sys.meta_path.index(cls) + 1 :] if cls in sys.meta_path else []
        path = path and [counterpart(each) or each for each in path]
        for finder in later:
            spec = hasattr(finder, "find_spec") and finder.find_spec(name, path, target)
            if spec:
                break
        else:
            return None
        if not spec.has_location:
            return spec
        file = counterpart(spec.origin)
        if file and os.path.basename(file) == "__init__.py":
            file = os.path.dirname(file)
        module = (file[:-3] if file.endswith(".py") else file) if file else own_module(name, spec.origin)
        if not module:
            return spec
        from importlib.util import spec_from_file_location

        for file in (os.path.join(module, "__init__.py"), module + ".py"):
            if os.path.isfile(file):
                return spec_from_file_location(name, file)
        raise ModuleNotFoundError("No module named %r" % name, name=name)


def install():
    # For modules that the user's copy does not have yet.
    sys.path[:] = [(os.path.isabs(each) and counterpart(each)) or each for each in sys.path]
    if sys.version_info >= (3, 8) and CheckoutFirst not in sys.meta_path:
        sys.meta_path.insert(0, CheckoutFirst)
`;

/**
 * Python loads only the first `sitecustomize` on its path, so ours also loads the one that it
 * shadows.
 */
const SITE_CUSTOMIZE = `
import os, sys, quintet_imports

quintet_imports.install()
path, module = sys.path[:], sys.modules.pop("sitecustomize")
sys.path[:] = [each for each in path if each != os.path.dirname(__file__)]
try:
    import sitecustomize
except ImportError:
    sys.modules["sitecustomize"] = module
finally:
    sys.path[:] = path + [each for each in sys.path if each not in path]
`;

/** Fills `dir`, which takes effect on PYTHONPATH. `files` are those of the base commit. */
export function writeImportHook(
  dir: string,
  { checkout, originals, files }: { checkout: string; originals: string[]; files: string[] },
): void {
  const sources = files.filter((file) => /\.py$|(^|\/)(pyproject\.toml|setup\.cfg)$/.test(file));
  const tracked = new Set(sources);
  for (let each of sources) while (each !== '.') tracked.add((each = path.dirname(each)));
  // JSON with only strings in it is Python too.
  const assign = (values: object) =>
    Object.entries(values).map(([name, value]) => `${name} = ${JSON.stringify(value)}\n`);
  const modules = {
    quintet_imports: [HOOK],
    sitecustomize: [SITE_CUSTOMIZE],
    quintet_checkout: assign({
      CHECKOUT: checkout,
      ORIGINALS: originals,
      OWN: ownModules(checkout, files),
    }),
    quintet_tracked: [...assign({ TRACKED: [...tracked] }), 'TRACKED = set(TRACKED)\n'],
  };
  // Never written through, since a confined process may have left links here.
  rmSync(dir, { recursive: true, force: true });
  mkdirSync(dir, { recursive: true });
  for (const [name, lines] of Object.entries(modules)) {
    writeFileSync(path.join(dir, `${name}.py`), lines.join(''));
  }
}
