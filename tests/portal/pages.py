"""Reads the portal's responses as a browser would."""

import lxml.html
from asgiref.sync import async_to_sync

HTMX = {"HX-Request": "true"}


def body(response):
    async def streamed():
        return b"".join([piece async for piece in response.streaming_content])

    return async_to_sync(streamed)() if response.streaming else response.content


def find(response, path):
    """By XPath, where `.name` stands for any element of that class."""
    page = lxml.html.fromstring(response.content.decode())
    return page.find_class(path[1:]) if path.startswith(".") else page.xpath(path)


def texts(response, path):
    return [" ".join(element.text_content().split()) for element in find(response, path)]
