"""The page that shows what a merge will give, and asks where edits clash."""

from collections.abc import Collection, Mapping
from typing import Any

from flask import flash, redirect, render_template, request
from flask.typing import ResponseReturnValue
from flask_babel import gettext as _
from flask_login import current_user

from racecrawl.catalog.editing.preview import merge_as_seen, preview_merge
from racecrawl.items import to_record
from racecrawl.web.context import site
from racecrawl.web.desk import steps

_CHOICE = "keep-"

pages = steps.blueprint("merging")


def begin(ids: Collection[int], *, is_from_list: bool = False) -> ResponseReturnValue:
    """The desk's buttons ask for the preview. Without that, only a clash leads there."""
    if "preview" not in request.values and (answer := _merge(ids, {}, None, is_from_list)):
        return answer
    site().database.read(preview_merge, ids)  # a refusal leads back to the page that asked
    back = steps.origin().removeprefix(request.script_root)
    return redirect(steps.within_queue("desk.merging.show", contest=ids, back=back, list=is_from_list or None), 303)


@pages.get("/merge")
def show(choices: Mapping[str, int] | None = None) -> str:
    preview = site().database.read(preview_merge, _chosen())
    shown: dict[str, Any] = {"result": to_record(preview.result), "choices": choices or {}}
    return render_template("desk/merge.html", preview=preview, back=steps.origin(request.values), **shown)


@pages.post("/merge")
def confirm() -> ResponseReturnValue:
    choices = {
        name.removeprefix(_CHOICE): number
        for name in request.form
        for number in steps.numbers(request.form.getlist(name))
        if name.startswith(_CHOICE)
    }
    version = request.form.get("version", "")
    if answer := _merge(_chosen(), choices, version, "list" in request.args):
        return answer
    if version == site().database.read(preview_merge, _chosen()).version:
        flash(_("Choose which edit to keep in each field."), "bad")
        return show(choices), 400
    flash(_("These contests changed while you had this open. Look at them again."), "warn")
    return show(choices), 409


def _chosen() -> list[int]:
    return steps.numbers(request.args.getlist("contest"))


def _merge(
    ids: Collection[int], choices: Mapping[str, int], version: str | None, is_from_list: bool
) -> ResponseReturnValue | None:
    if not (step := site().database.write(merge_as_seen, current_user.name, ids, choices, version)):
        return None
    assert step.detail
    steps.tell(step, _("Merged."))
    return steps.go_back() if is_from_list else redirect(steps.contest_url(step.detail["into"]), 303)
