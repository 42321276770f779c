"""Compare two snapshots. Each function yields a sentence for each thing that would break."""

import math

LOWER_BOUNDS = ("minimum", "exclusiveMinimum", "minLength", "minItems", "minProperties")
UPPER_BOUNDS = ("maximum", "exclusiveMaximum", "maxLength", "maxItems", "maxProperties")
# Rules that can't be ordered, so the wider side must have the same one or none.
OTHER_RULES = ("pattern", "multipleOf", "uniqueItems", "oneOf", "allOf", "not", "dependentRequired")
ROLES = (None, "viewer", "submitter", "scheduler", "operator")


def in_names(old, new):
    """For Python's names and for commands, which both have inputs by name and by position."""
    for name, was in old.items():
        if (now := new.get(name)) is None:
            yield f"{name} is gone"
            continue
        for key in ("values", "bases"):
            for value in set(was.get(key, ())) - set(now.get(key, ())):
                yield f"{name} has lost {value}"
        if "abstract" in was:
            for method in set(now.get("abstract", ())) - set(was["abstract"]):
                yield f"{name} requires the new method {method}"
        if "inputs" in was:
            yield from _in_call(name, was, now)


def _in_call(name, was, now):
    if was.get("async") != now.get("async"):
        yield f"{name} is called in another way"
    if now.get("positions", [])[: len(was["positions"])] != was["positions"]:
        yield f"{name} has moved its positional inputs"
    inputs = now.get("inputs", {})
    for key, entry in inputs.items():
        if entry.get("required") and not was["inputs"].get(key, {}).get("required"):
            yield f"{name} requires {key}"
    for key, before in was["inputs"].items():
        if (after := inputs.get(key)) is None:
            # Open keywords go to the service as parameters, which `in_openapi` compares.
            if "**" not in inputs or key in was["positions"]:
                yield f"{name} has lost {key}"
            continue
        # None stands for a choice that is made later, which other tests hold to the old results.
        if not before.get("required") and after.get("default") not in (None, before.get("default")):
            yield f"{name} has another default for {key}"
        if key != "self" and before.get("by_name") and after.get("by_name") is False:
            yield f"{name} does not take {key} by name"
        if before.get("switch") != after.get("switch"):
            yield f"{name} has changed whether {key} takes a value"
        if before.get("variable") not in (None, after.get("variable")):
            yield f"{name} does not read {before['variable']}"
        choices = before.get("choices")
        if after.get("choices") and not (choices and set(choices) <= set(after["choices"])):
            yield f"{name} has fewer choices for {key}"
        for bound in _tighter_bounds(before, after):
            yield f"{name} has a tighter {bound} for {key}"


def _tighter_bounds(narrow, wide):
    """The bounds by which `wide` shuts out something that `narrow` lets in."""
    for sign, keys in ((1, LOWER_BOUNDS), (-1, UPPER_BOUNDS)):
        for key in keys:
            if wide.get(key) is not None:
                inner = -math.inf if narrow.get(key) is None else sign * narrow[key]
                if sign * wide[key] > inner:
                    yield key


def in_metrics(old, new):
    for name, was in old.items():
        if new.get(name) != was:
            yield f"{name} was {was}, and is {new.get(name, 'gone')}"


def in_settings(old, new):
    for name, was in old.items():
        if name in new:
            yield from Schemas(was, new[name], answer=False).compare(name, was, new[name])
        else:
            yield f"{name} is gone"


def in_openapi(old, new):
    requests, answers = Schemas(old, new, answer=False), Schemas(old, new, answer=True)
    for path, operations in old["paths"].items():
        for method, was in operations.items():
            place = f"{method.upper()} {path}"
            if (now := new["paths"].get(path, {}).get(method)) is None:
                yield f"{place} is gone"
                continue
            # Generated clients name their modules and methods after these.
            if (was["operationId"], was["tags"][0]) != (now["operationId"], now["tags"][0]):
                yield f"{place} has another name"
            if ROLES.index(now.get("x-role")) > ROLES.index(was.get("x-role")):
                yield f"{place} needs a higher role"
            yield from requests.compare(place, _parameters(was), _parameters(now))
            before, after = was.get("requestBody", {}), now.get("requestBody", {})
            if after.get("required") and not before.get("required"):
                yield f"{place} requires a body"
            yield from requests.compare_content(f"{place} body", before, after)
            for status, before in was["responses"].items():
                if status not in now["responses"]:
                    yield f"{place} {status} is gone"
                    continue
                before, after = _resolved(old, before), _resolved(new, now["responses"][status])
                for header in set(before.get("headers", ())) - set(after.get("headers", ())):
                    yield f"{place} {status} has lost the header {header}"
                yield from answers.compare_content(f"{place} {status}", before, after)
            for status in now["responses"].keys() - was["responses"].keys():
                if status.startswith("2"):
                    yield f"{place} has the new success {status}"


def _parameters(operation):
    """The parameters as the schema of one object."""
    named = {f"{p['in']}:{p['name'].lower()}": p for p in operation.get("parameters", ())}
    return {
        "type": "object",
        "properties": {name: parameter.get("schema", {}) for name, parameter in named.items()},
        "required": [name for name, parameter in named.items() if parameter.get("required")],
    }


def _resolved(document, node):
    if "$ref" not in node:
        return node
    target = document
    for key in node["$ref"].split("/")[1:]:
        target = target[key]
    return _resolved(document, target) | {k: v for k, v in node.items() if k != "$ref"}


def _forms(document, schema):
    """The alternatives that a schema allows."""
    schema = _resolved(document, schema)
    if "anyOf" not in schema:
        return [schema]
    return [form for part in schema["anyOf"] for form in _forms(document, part)]


def _values(schema):
    return {schema["const"]} if "const" in schema else set(schema.get("enum", ())) or None


class Schemas:
    """Compares JSON schemas. A request may only widen, and an answer may only gain fields."""

    def __init__(self, old, new, *, answer):
        self.old, self.new, self.answer = old, new, answer

    def compare_content(self, place, was, now):
        for media, before in was.get("content", {}).items():
            if (after := now.get("content", {}).get(media)) is None:
                yield f"{place} {media} is gone"
            else:
                schemas = before.get("schema", {}), after.get("schema", {})
                yield from self.compare(f"{place} {media}", *schemas)

    def compare(self, place, was, now):
        # A default of null says nothing, and what a missing value means is left to other tests.
        if not self.answer and was.get("default") not in (None, now.get("default")):
            yield f"{place} has another default"
        olds, news = _forms(self.old, was), _forms(self.new, now)
        if ".query:" in place and not place.endswith("[]"):
            # One value in a query is also a list of one.
            news += [
                form for new in news if "items" in new for form in _forms(self.new, new["items"])
            ]
            # A query has no way to say null.
            olds = [form for form in olds if form.get("type") != "null"]
        # Whatever one side may send must fit a form that the other side reads.
        if self.answer:
            trials = [[list(self._in_form(place, old, new)) for old in olds] for new in news]
        else:
            trials = [[list(self._in_form(place, old, new)) for new in news] for old in olds]
        for faults in trials:
            yield from min(
                faults, key=lambda found: (f"{place} has another type" in found, len(found))
            )

    def _in_form(self, place, was, now):
        sent, read = (now, was) if self.answer else (was, now)
        kinds = sent.get("type"), read.get("type")
        if kinds[1] not in (None, kinds[0]) and kinds != ("integer", "number"):
            yield f"{place} has another type"
            return
        before, after = _values(was), _values(now)
        if after and (before - after if before else not self.answer):
            yield f"{place} has lost values"
        if self.answer and before and not (after and after <= before):
            yield f"{place} has new values in a closed list"
        for key in _tighter_bounds(sent, read):
            yield f"{place} has another {key}"
        for key in (*OTHER_RULES, "format"):
            if read.get(key) not in (None, sent.get(key)):
                yield f"{place} has another {key}"
        for name in set(read.get("required", ())) - set(sent.get("required", ())):
            yield f"{place}.{name} " + ("may be missing" if self.answer else "is required")
        if read.get("additionalProperties") is False:
            unlisted = sent.get("properties", {}).keys() - read.get("properties", {}).keys()
            if sent.get("additionalProperties") is not False or (self.answer and unlisted):
                yield f"{place} may have fields that are refused"
        for name, field in was.get("properties", {}).items():
            if name in now.get("properties", {}):
                yield from self.compare(f"{place}.{name}", field, now["properties"][name])
            else:
                yield f"{place}.{name} is gone"
        for key in ("items", "additionalProperties"):
            if isinstance(read.get(key), dict):
                parts = (
                    side[key] if isinstance(side.get(key), dict) else {} for side in (was, now)
                )
                yield from self.compare(f"{place}[]", *parts)
        for index, item in enumerate(was.get("prefixItems", ())):
            others = now.get("prefixItems", [])[index:] or [now.get("items", {})]
            yield from self.compare(f"{place}[{index}]", item, others[0])
