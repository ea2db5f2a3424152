//! A request's XML. Names come from the program and values are escaped, so a value stays a value.

use std::fmt;

use quick_xml::escape::{escape, partial_escape};

#[derive(Clone)]
pub struct Tag {
    name: &'static str,
    attributes: String,
    content: String,
}

impl Tag {
    pub fn new(name: &'static str) -> Self {
        Self { name, attributes: String::new(), content: String::new() }
    }

    pub fn attribute(mut self, name: &'static str, value: &str) -> Self {
        self.attributes += &format!(" {name}=\"{}\"", escape(value));
        self
    }

    pub fn text(mut self, text: &str) -> Self {
        self.content += &partial_escape(text);
        self
    }

    pub fn child(mut self, child: &Self) -> Self {
        self.content += &child.to_string();
        self
    }

    pub fn flag(self, name: &'static str) -> Self {
        self.child(&Self::new(name))
    }

    pub fn value(self, name: &'static str, text: &str) -> Self {
        self.child(&Self::new(name).text(text))
    }
}

/// The name alone: a change's lines may hold secrets.
impl fmt::Debug for Tag {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}

impl fmt::Display for Tag {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { name, attributes, content } = self;
        if content.is_empty() {
            write!(f, "<{name}{attributes}/>")
        } else {
            write!(f, "<{name}{attributes}>{content}</{name}>")
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_can_end_neither_its_element_nor_the_message() {
        let tag = Tag::new("a").attribute("b", "\"/><c").value("d", "</d>]]>]]>&").flag("e");
        assert_eq!(tag.to_string(), "<a b=\"&quot;/&gt;&lt;c\"><d>&lt;/d&gt;]]&gt;]]&gt;&amp;</d><e/></a>");
    }
}
