import math

from matplotlib.figure import Figure

from artjury.display.report import Report


def test_a_report_is_one_page_in_which_text_stays_text(tmp_path):
    markup = '"><b>'
    report = Report(markup)
    report.heading(markup)
    report.text(markup)
    report.table([markup, "x", "y"], [(markup, 1 / 3, math.nan)])
    report.figure(Figure((1, 1)), markup)
    report.write(tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "<b>" not in page
    assert page.count("&lt;b&gt;") == 8
    assert ">0.333<" in page
    assert ">\N{EN DASH}<" in page
    assert 'src="data:image/png;base64,' in page
