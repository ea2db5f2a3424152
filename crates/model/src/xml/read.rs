//! A tree of local names. It takes what devices send beyond the standard: several roots, stray
//! text, undeclared prefixes, and UTF-8 written as one character reference for each byte.

use std::borrow::Cow;

use quick_xml::Reader;
use quick_xml::escape::resolve_predefined_entity;
use quick_xml::events::Event;

const MOST_DEPTH: usize = 128;

#[derive(Default)]
pub struct Element<'a> {
    /// Without its prefix. The document's is empty.
    pub name: &'a str,
    pub children: Vec<Element<'a>>,
    text: Cow<'a, str>,
    tag: &'a str,
}

/// No message quotes the text, which is not masked yet.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Malformed {
    #[error("its XML is broken at byte {0}")]
    At(usize),
    #[error("its XML stops in the middle")]
    CutShort,
    #[error("its XML is nested more than {MOST_DEPTH} deep")]
    TooDeep,
}

impl<'a> Element<'a> {
    /// The document, whose children are the roots. An element named in `left_open` may lack its end tag.
    pub fn parse(text: &'a str, left_open: &[&str]) -> Result<Self, Malformed> {
        Self::parse_with(text, left_open, &mut |_, _| {})
    }

    /// The same, where `on_end` gets each element at its end tag, with those that are open around it. It may put
    /// something smaller in its place, so that a long table is never held as a tree.
    pub fn parse_with(
        text: &'a str,
        left_open: &[&str],
        on_end: &mut dyn FnMut(&mut Self, &[Self]),
    ) -> Result<Self, Malformed> {
        let text = text.trim_start_matches('\u{feff}');
        let (mut open, mut current, mut rest) = (Vec::<Self>::new(), Self::default(), text);
        loop {
            let (before, from_markup) =
                rest.split_at(rest.bytes().position(|it| it == b'<').unwrap_or(rest.len()));
            let start = text.len() - from_markup.len();
            if !before.is_empty() && (current.children.is_empty() || !before.trim_ascii().is_empty()) {
                current.add_text(decode(before));
            }
            if from_markup.is_empty() {
                return if open.is_empty() { Ok(current) } else { Err(Malformed::CutShort) };
            }
            let (markup, tag) = next_markup(from_markup).ok_or(Malformed::At(start))?;
            rest = &from_markup[tag.len()..];
            let mut close = |current: &mut Self| {
                on_end(current, &open);
                let parent = open.pop().ok_or(Malformed::At(start))?;
                let closed = std::mem::replace(current, parent);
                current.children.push(closed);
                Ok(())
            };
            match markup {
                Markup::Start(name) => {
                    if name == current.name && left_open.contains(&name) {
                        close(&mut current)?;
                    }
                    open.push(std::mem::replace(&mut current, Self { name, tag, ..Self::default() }));
                    if open.len() > MOST_DEPTH {
                        return Err(Malformed::TooDeep);
                    }
                }
                Markup::End(name) => {
                    while current.name != name {
                        if !left_open.contains(&current.name) {
                            return Err(Malformed::At(start));
                        }
                        close(&mut current)?;
                    }
                    close(&mut current)?;
                }
                Markup::Empty => current.children.push(Self::of_tag(tag)),
                Markup::CData => current.add_text(tag["<![CDATA[".len()..tag.len() - "]]>".len()].into()),
                Markup::Other => {}
            }
        }
    }

    /// The first start tag alone, without reading the rest.
    pub fn opening(text: &'a str) -> Option<Self> {
        let text = text.trim_start_matches('\u{feff}');
        let mut reader = lenient_reader(text);
        loop {
            let start = reader.buffer_position() as usize;
            match reader.read_event().ok()? {
                Event::Start(_) | Event::Empty(_) => {
                    return text.get(start..reader.buffer_position() as usize).map(Self::of_tag);
                }
                Event::Eof => return None,
                _ => {}
            }
        }
    }

    pub fn leaf(name: &'a str, text: String) -> Self {
        Self { name, text: text.into(), ..Self::default() }
    }

    fn of_tag(tag: &'a str) -> Self {
        Self { name: local_name(&tag[1..]), tag, ..Self::default() }
    }

    fn add_text(&mut self, text: Cow<'a, str>) {
        if self.text.is_empty() { self.text = text } else { self.text.to_mut().push_str(&text) }
    }

    /// Its own text, without the space around it.
    pub fn text(&self) -> &str {
        self.text.trim()
    }

    pub fn untrimmed_text(&self) -> &str {
        &self.text
    }

    pub fn attribute(&self, name: &str) -> Option<Cow<'a, str>> {
        let mut parts = self.tag.split(['"', '\'']);
        std::iter::from_fn(|| parts.next().zip(parts.next())).find_map(|(before, value)| {
            let written = before.trim_end_matches(['=', ' ']).rsplit([' ', '\t', '\n', ':']).next();
            (written == Some(name)).then(|| decode(value))
        })
    }

    pub fn child(&self, name: &str) -> Option<&Self> {
        self.children.iter().find(|child| child.name == name)
    }

    /// The text of the first child of this name; empty if there is none.
    pub fn value(&self, name: &str) -> &str {
        self.child(name).map_or("", Self::text)
    }

    /// Everything within it, in the order of the text.
    pub fn descendants(&self) -> impl Iterator<Item = &Self> {
        let mut levels = vec![self.children.iter()];
        std::iter::from_fn(move || {
            loop {
                match levels.last_mut()?.next() {
                    Some(element) => {
                        levels.push(element.children.iter());
                        return Some(element);
                    }
                    None => levels.pop(),
                };
            }
        })
    }

    pub fn all(&self, name: &str) -> impl Iterator<Item = &Self> {
        self.descendants().filter(move |element| element.name == name)
    }
}

/// A start or an end tag has its local name.
enum Markup<'a> {
    Start(&'a str),
    End(&'a str),
    Empty,
    CData,
    Other,
}

/// What `text` starts with, and all of its text. Nearly every tag of a long reply is a bare name, which needs no
/// general reader.
fn next_markup(text: &str) -> Option<(Markup<'_>, &str)> {
    let is_an_end = text.as_bytes().get(1) == Some(&b'/');
    let (from, bytes) = (1 + usize::from(is_an_end), text.as_bytes());
    let end = from + bytes[from..].iter().position(|it| !matches!(it, b'a'..=b'z' | b'-'))?;
    if bytes[end] == b'>' && end > from {
        let name = &text[from..end];
        return Some((if is_an_end { Markup::End(name) } else { Markup::Start(name) }, &text[..=end]));
    }
    let mut reader = lenient_reader(text);
    let event = reader.read_event().ok()?;
    let tag = text.get(..reader.buffer_position() as usize)?;
    let markup = match event {
        Event::Start(_) => Markup::Start(local_name(&tag[1..])),
        Event::End(_) => Markup::End(local_name(&tag[2..])),
        Event::Empty(_) => Markup::Empty,
        Event::CData(_) => Markup::CData,
        _ => Markup::Other,
    };
    Some((markup, tag))
}

fn lenient_reader(text: &str) -> Reader<&[u8]> {
    let mut reader = Reader::from_str(text);
    let config = reader.config_mut();
    (config.check_end_names, config.allow_unmatched_ends, config.allow_dangling_amp) = (false, true, true);
    reader
}

fn local_name(tag: &str) -> &str {
    let mut start = 0;
    for (at, byte) in tag.bytes().enumerate() {
        match byte {
            b':' => start = at + 1,
            b'>' | b'/' | ..=b' ' => return &tag[start..at],
            _ => {}
        }
    }
    &tag[start..]
}

fn decode(raw: &str) -> Cow<'_, str> {
    if !raw.bytes().any(|byte| byte == b'&') {
        return raw.into();
    }
    let (mut text, mut rest) = (String::with_capacity(raw.len()), raw);
    while let Some(at) = rest.find('&') {
        text.push_str(&rest[..at]);
        rest = &rest[at..];
        let mut bytes = Vec::new();
        while let Some((byte @ 128.., after)) =
            reference(rest).and_then(|(name, after)| Some((u8::try_from(number(name)?).ok()?, after)))
        {
            bytes.push(byte);
            rest = after;
        }
        for chunk in bytes.utf8_chunks() {
            text.push_str(chunk.valid());
            text.extend(chunk.invalid().iter().copied().map(char::from));
        }
        if bytes.is_empty() {
            let known = reference(rest).and_then(|(name, after)| {
                let named = resolve_predefined_entity(name).and_then(|text| text.chars().next());
                Some((named.or_else(|| char::from_u32(number(name)?))?, after))
            });
            let (character, after) = known.unwrap_or(('&', &rest[1..]));
            text.push(character);
            rest = after;
        }
    }
    (text + rest).into()
}

/// The name of the reference that `text` starts with, and what follows it.
fn reference(text: &str) -> Option<(&str, &str)> {
    let text = text.strip_prefix('&')?;
    let end = text.bytes().take(10).position(|byte| byte == b';')?;
    Some((&text[..end], &text[end + 1..]))
}

fn number(name: &str) -> Option<u32> {
    let digits = name.strip_prefix('#')?;
    digits.strip_prefix('x').map_or_else(|| digits.parse(), |hex| u32::from_str_radix(hex, 16)).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn references_for_bytes_are_joined_where_they_are_utf_8() {
        for (raw, text) in [
            ("caf&#195;&#169; &lt;&amp;lt;", "café <&lt;"),
            ("caf&#233; &#x20AC;", "café €"),
            ("R&D; a & b &#xD800; &", "R&D; a & b &#xD800; &"),
            ("a<![CDATA[<&amp;>]]><!-- c -->b", "a<&amp;>b"),
        ] {
            assert_eq!(Element::parse(&format!("<a>{raw}</a>"), &[]).unwrap().value("a"), text);
        }
    }

    #[test]
    fn only_the_named_elements_may_be_left_open() {
        let text = "<x:r>stray<e><n>0</n><e><n>1</n><ok/></x:r><second x:s='1'/>";
        let document = Element::parse(text, &["e"]).unwrap();
        let root = document.child("r").unwrap();
        assert_eq!(root.children.iter().map(|it| it.value("n")).collect::<Vec<_>>(), ["0", "1"]);
        assert_eq!(root.text(), "stray");
        assert_eq!(document.children[1].attribute("s").unwrap(), "1");
        assert!(matches!(Element::parse(text, &[]), Err(Malformed::At(_))));
    }

    #[test]
    fn what_is_cut_or_too_deep_is_an_error() {
        assert_eq!(Element::parse("<a><b>1</b>", &[]).err(), Some(Malformed::CutShort));
        assert_eq!(Element::parse(&"<a>".repeat(100_000), &[]).err(), Some(Malformed::TooDeep));
        let mut random = fastrand::Rng::with_seed(5);
        let pieces =
            ["<a>", "</a>", "<a/>", "</>", "<>", "<", ">", "&", "#1;", "é", "<![CDATA[", "]]>", "<!--", "\""];
        let whole = (0..20_000).filter(|_| {
            let text: String =
                (0..random.usize(1..8)).map(|_| pieces[random.usize(..pieces.len())]).collect();
            Element::parse(&text, &["a"]).is_ok()
        });
        assert!(whole.count() > 1000);
    }
}
