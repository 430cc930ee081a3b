"""Replacing the handles, addresses and numbers in a post, in the two styles of the data files."""

import re

_URL = re.compile(r"https?://\S+")
_EMAIL = re.compile(r"[\w.+-]+@[A-Za-z][\w-]*(?:\.[\w-]+)*\.[A-Za-z]{2,}\b")
# A number is no handle, and nor is disguised swearing.
_HANDLE = re.compile(r"(?<![\w@*#$%&!])@(?!\d+\b|ss\b)\w{2,}")
_REDDITOR = re.compile(r"(?<![\w/])(/?)u/[\w-]+")
_WIKIPEDIAN = re.compile(r"\bUser:(?!User:)[\w.-]*\w")
_IP = re.compile(r"\b\d{1,3}(?:\.\d{1,3}){3}\b")
_PHONE = re.compile(r"(?<![\w-])(?:\(\d{3}\) ?|\d{3}[-.])\d{3}[-.]\d{4}\b")


def corpus_style(text: str) -> str:
    """As in `corpora/` and `raters/`."""
    masks = {
        _URL: "<url>",
        _EMAIL: "<email>",
        _HANDLE: "@user",
        _REDDITOR: r"\1u/user",
        _WIKIPEDIAN: "User:user",
        _IP: "<ip>",
        _PHONE: "<phone>",
    }
    return _masked(text, masks)


def speech_style(text: str) -> str:
    """As in `speech/`, where white space is also collapsed."""
    masks = {
        _URL: "[URL]",
        _EMAIL: "[EMAIL]",
        _HANDLE: "[USER]",
        _REDDITOR: "[USER]",
        _PHONE: "[PHONE]",
    }
    return " ".join(_masked(text, masks).split())


def _masked(text: str, masks: dict[re.Pattern[str], str]) -> str:
    for pattern, mask in masks.items():
        text = pattern.sub(mask, text)
    return text
