import pytest
from hypothesis import given
from hypothesis import strategies as st

from crosshead.formats.wikiplain import plain_text, split_sections


@pytest.mark.parametrize(
    ("wikitext", "prose"),
    [
        ("'''Bold''' and ''slanted'' and '''''both'''''", "Bold and slanted and both"),
        ("The ''Iliad'''s hero", "The Iliad's hero"),
        ("[[Paris]], [[Rome|the city]] and [[bus]]es", "Paris, the city and buses"),
        ("See [https://example.org the site][https://example.org].", "See the site."),
        ("[[Star Trek: Voyager]] aired", "Star Trek: Voyager aired"),
        ("It is {{convert|12|km|mi|abbr=on}} long", "It is 12 km long"),
        ("From {{convert|5|to|7|C|F}}", "From 5 to 7 °C"),
        ("He is {{convert|6|ft|2|in|m}} tall", "He is 6 ft 2 in tall"),
        ("It is {{convert|300|ft|0}} high", "It is 300 ft high"),
        ("Some {{formatnum:12345}} people", "Some 12345 people"),
        ("Some {{nowrap|{{formatnum:7}} [[ox|oxen]]}}", "Some 7 oxen"),
        ("{{As of|2010|5}}, {{frac|1|2}} left", "As of May 2010, 1/2 left"),
        ("Born {{birth date|1879|3|14|df=y}}", "Born 14 March 1879"),
        ("Called {{lang|fr|la ville}} or {{lang-de|Stadt}}", "Called la ville or Stadt"),
        ("Elle mesure {{unité|12|km}} de long", "Elle mesure 12 km de long"),
        ("A claim.{{rp|23}}{{citation needed|date=May 2010}}", "A claim."),
        ("Paris ({{IPAc-en|p|ae}}; a city) and Rome ({{IPA-it|r}})", "Paris (a city) and Rome"),
        ("{{Infobox\n| a = {{b|[[c|d]]}}\n\n| e = f\n}}\nText", "Text"),
        ('A<ref name="a/b">{{cite|x}} B</ref> C<ref name=a /> D', "A C D"),
        ("[[File:A.jpg|thumb|A [[cat|kitten]] [http://a.example b]]]Text", "Text"),
        ("[[Fichier:A.PNG|vignette|Un chat]]Texte[[Category:Cats]][[de:Katze]]", "Texte"),
        ("<gallery>\nA.jpg|A caption\n</gallery>\nText", "Text"),
        ("Before\n{|\n| a\n{|\n| b\n|}\nstill a cell\n|}\nAfter", "Before\n\nAfter"),
        ("{{table start}}\n|-\n! Head\n| cell\n{{end}}\nAfter", "After"),
        ("A<!-- {{ unseen --> B&nbsp;&amp; C<br/>D __NOTOC__", "A B & C D"),
        ("Type <nowiki>[[a]] ''b''</nowiki> or __init__", "Type [[a]] ''b'' or __init__"),
        ("If a < b and c > d, R&D &copy", "If a < b and c > d, R&D &copy"),
        ("One\r\nline\r\n\r\nTwo\r\n* a\r\n* b", "One line\n\nTwo\n\na\nb"),
    ],
)
def test_prose(wikitext, prose):
    assert plain_text(wikitext) == prose


@pytest.mark.parametrize("left_open", ["''", "'''", "[[", "{{", "<ref>", "<b>", "\n{|\n"])
def test_markup_left_open_swallows_no_heading(left_open):
    text = f"Lead {left_open}word\n== One ==\nFirst ''x''.<ref>r</ref>\n=== Two ===\nSecond [[y]]."
    found = [(s.heading, s.level, s.text) for s in split_sections(text)[1:]]
    assert found == [("One", 2, "First x."), ("Two", 3, "Second y.")]


def test_headings_lose_their_markup_and_hidden_ones_do_not_count():
    text = "== ''[[A|The]]'' end{{anchor|x}} == <!-- c -->\n<!--\n== No ==\n-->\n{{a|\n== No ==\n}}"
    assert [section.heading for section in split_sections(text)] == ["", "The end"]


def test_a_wikis_own_namespaces_are_hidden():
    assert split_sections("Teksti[[Luokka:Kissat]]", {"luokka"})[0].text == "Teksti"


MARKUP = "{{ }} [[ ]] | = == '' ''' <ref> </ref> {| |} : * convert frac val dts lang 1 a"


@given(st.lists(st.sampled_from([*MARKUP.split(), "\n", " "]), max_size=40).map("".join))
def test_no_brackets_are_left_and_later_sections_survive(noise):
    sections = split_sections(noise + "\n== End ==\nLast words.")
    assert (sections[-1].heading, sections[-1].text) == ("End", "Last words.")
    assert not any("<ref>" in section.text or "[[" in section.text for section in sections)


def test_nesting_past_the_limit_does_not_fail():
    assert plain_text("{{nowrap|" * 5000 + "deep" + "}}" * 5000 + " end").endswith("end")
