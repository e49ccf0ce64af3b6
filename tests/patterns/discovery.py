"""Finds every regular expression in the source, and how it is applied."""

import ast
import importlib
import re
from collections import ChainMap, defaultdict
from dataclasses import dataclass
from pathlib import Path

_ANCHORED = {"match", "fullmatch"}
_FUNCTIONS = _ANCHORED | {"compile", "findall", "finditer", "search", "split", "sub", "subn"}
_ARGUMENT_OF_FLAGS = {"compile": 1, "split": 3, "sub": 4, "subn": 4}


class _Word(str):
    """Stands in for a value known only at run time, and for its attributes."""

    def __getattr__(self, name):
        return self


_WORD = _Word("word")


@dataclass(frozen=True)
class PatternUse:
    location: str
    pattern: re.Pattern
    # `match` and `fullmatch` try one start. All other methods try as many as `findall` does.
    method: str

    def run(self, text):
        getattr(self.pattern, self.method)(text)


def list_source_files(root, packages):
    return sorted(path for package in packages for path in (root / package).rglob("*.py"))


def find_uses(root: Path, packages):
    """Return the uses, and the locations of patterns whose text could not be worked out."""
    trees = {path: ast.parse(path.read_bytes()) for path in list_source_files(root, packages)}
    uses, unknown = {}, []
    for path, tree in trees.items():
        calls = [node for node in ast.walk(tree) if _get_re_function(node, tree)]
        if not calls:
            continue
        relative = path.relative_to(root)
        module = importlib.import_module(".".join(relative.with_suffix("").parts))
        for call in calls:
            location, function = (
                f"{relative.as_posix()}:{call.lineno}",
                _get_re_function(call, tree),
            )
            try:
                patterns = _evaluate(call, function, tree, vars(module))
            except (TypeError, AttributeError, KeyError, re.error):
                unknown.append(location)
                continue
            methods = _list_methods_used(call, tree, trees) if function == "compile" else {function}
            for pattern in patterns:
                for method in methods if methods <= _ANCHORED else {"findall"}:
                    uses.setdefault((pattern, method), PatternUse(location, pattern, method))
    return list(uses.values()), unknown


def _get_re_function(node, tree):
    """Return the name of the function of `re` that this node calls, if it does."""
    match node:
        case ast.Call(func=ast.Attribute(value=ast.Name(id="re"), attr=name)):
            return name if name in _FUNCTIONS else None
        case ast.Call(func=ast.Name(id=name)):
            imports = (item for item in tree.body if isinstance(item, ast.ImportFrom))
            aliases = (alias for item in imports if item.module == "re" for alias in item.names)
            actual = next(
                (item.name for item in aliases if name == (item.asname or item.name)), None
            )
            return actual if actual in _FUNCTIONS else None
    return None


def _evaluate(call, function, tree, module):
    given = {keyword.arg: keyword.value for keyword in call.keywords}
    source = given.get("pattern") or call.args[0]
    flags = given.get("flags") or next(iter(call.args[_ARGUMENT_OF_FLAGS.get(function, 2) :]), None)
    texts = _list_values(source, call, tree, module)
    if any(text is _WORD for text in texts):
        raise TypeError("The whole pattern comes from elsewhere")
    return [re.compile(text, (flags and _evaluate_node(flags, module)) or 0) for text in texts]


def _list_values(source, call, tree, module):
    """Return the value of `source` for each value that its function assigns to the names in it."""
    scopes = [
        node
        for node in ast.walk(tree)
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef) and call in ast.walk(node)
    ]
    choices = [{}]
    for node in (node for scope in scopes for node in ast.walk(scope)):
        match node:
            case ast.Assign(targets=[ast.Name(id=name)], value=value):
                value = ast.List([value], ast.Load())
            case ast.For(target=ast.Name(id=name), iter=value):
                pass
            case ast.comprehension(target=ast.Name(id=name), iter=value):
                pass
            case _:
                continue
        if _is_constant(value, module) and name in _list_names(source):
            choices = [
                known | {name: item} for known in choices for item in _evaluate_node(value, module)
            ]
    return [_evaluate_node(source, module, known) for known in choices]


def _list_names(node):
    return {item.id for item in ast.walk(node) if isinstance(item, ast.Name)}


def _is_constant(node, module):
    return all(name in module and not callable(module[name]) for name in _list_names(node) - {"re"})


def _evaluate_node(node, module, known=()):
    names = ChainMap(dict(known), module, module["__builtins__"], defaultdict(lambda: _WORD))
    return eval(ast.unparse(node), {name: names[name] for name in _list_names(node)})


def _list_methods_used(call, tree, trees):
    """Return the methods called on a compiled pattern, or "findall" if they are unknown."""
    assignments = (node for node in ast.walk(tree) if isinstance(node, ast.Assign))
    targets = next((node.targets for node in assignments if node.value is call), [None])
    if not isinstance(targets[0], ast.Name):
        return {"findall"}
    name, methods = targets[0].id, set()
    for other in [tree] if name.startswith("_") or name.islower() else trees.values():
        called = {
            node.value: node.attr for node in ast.walk(other) if isinstance(node, ast.Attribute)
        }
        for node in ast.walk(other):
            is_read = isinstance(getattr(node, "ctx", None), ast.Load)
            if is_read and name in (getattr(node, "id", None), getattr(node, "attr", None)):
                methods.add(called.get(node, "findall"))
    return methods - {"pattern"} or {"findall"}
