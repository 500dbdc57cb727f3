from reprkit import Step, Texts, hookimpl


class Column(Step):
    """Keep one of a corpus's text columns, such as `title`, in place of their joined text."""

    name: str
    """The column's name, in any letter case."""

    def transform(self, texts: Texts) -> Texts:
        return texts.column(self.name)


@hookimpl
def reprkit_steps() -> dict[str, type[Step]]:
    return {"column": Column}
