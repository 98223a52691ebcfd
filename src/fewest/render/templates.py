"""Fills in the pages of page/."""

from html import escape


def render_template(name: str, package: str = "fewest.render", /, **values: object) -> str:
    """Another package's page may use the parts that are here."""
    from jinja2 import ChoiceLoader, Environment, PackageLoader

    folders = [PackageLoader(each, "page") for each in (package, "fewest.render")]
    pages = Environment(loader=ChoiceLoader(folders), autoescape=True)
    pages.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return pages.get_template(name).render(**values)


def frame_page(page: str) -> str:
    """For a notebook, in a frame that keeps its script and styles to itself."""
    return (
        '<iframe sandbox="allow-scripts allow-forms" title="strategy" '
        f'style="width:100%;height:34em;border:0" srcdoc="{escape(page)}"></iframe>'
    )
