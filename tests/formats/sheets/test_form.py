"""A sheet that comes as a form's field."""

import pytest

from beltsort.formats.form import read_form


@pytest.mark.parametrize("filename", [b"", b'; filename="a.csv"'])
@pytest.mark.parametrize("content", [b"", b"4\r\n7\r\n", b"12\n" * 400_000], ids=len)
def test_the_field_arrives_whole_as_a_file_or_as_text(filename, content):
    top = b'--x\r\nContent-Disposition: form-data; name="file"%b\r\n\r\n' % filename
    form = top + content + b"\r\n--x--\r\n"
    assert read_form(form, "multipart/form-data; boundary=x", ()) == {"file": content}
