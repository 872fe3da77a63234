import re


def codes(result, warning=None):
    """Of its findings, or only of those that are warnings or are none."""
    return [finding.code for finding in result.findings if warning in (None, finding.warning)]


def finding(result, code):
    (found,) = (each for each in result.findings if each.code == code)
    return found


def _whole(fact):
    text = f"{fact:.3f}" if isinstance(fact, float) else str(fact)
    return rf"(?<!\w)(?<!\d[.,]){re.escape(text)}(?!\w|[.,]\d)"


def mentions(said, *facts):
    """Whether a text or a finding has each of these names and numbers, whole, in whatever words."""
    return all(re.search(_whole(fact), getattr(said, "text", said)) for fact in facts)


def naming(*facts):
    """For a browser to wait for: a pattern for these names and numbers in this order, in whatever words."""
    return re.compile(".*".join(map(_whole, facts)))


def warns(result, code, *facts):
    """Whether a warning with this code mentions the facts."""
    return any(each.code == code and each.warning and mentions(each, *facts) for each in result.findings)


def shows(result, code):
    """Whether the short text has the finding with this code."""
    return finding(result, code).text in " ".join(str(result).split())


def section(result, title):
    (found,) = (each for each in result.document().sections if each.title == title)
    return found
