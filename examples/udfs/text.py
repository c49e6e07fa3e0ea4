"""Everyday row functions on text."""


def mask_email(email: str | None) -> str | None:
    if email is None:
        return None
    name, at, domain = email.partition("@")
    return name[:1].ljust(len(name), "*") + at + domain


def initials(city: str) -> str:
    return "".join(word[0].upper() for word in city.split())
