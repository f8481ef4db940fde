"""The one way to turn a page image, so that the boxes from OCR fit the picture in the viewer."""

from PIL import Image, ImageStat


def turned(image: Image.Image, angle: float) -> Image.Image:
    """Turned counter-clockwise about its centre, on a canvas grown to keep the corners."""
    if angle % 90 == 0:
        return image.rotate(angle, expand=True)
    paper = tuple(ImageStat.Stat(image).median)
    return image.rotate(angle, Image.Resampling.BILINEAR, expand=True, fillcolor=paper)
