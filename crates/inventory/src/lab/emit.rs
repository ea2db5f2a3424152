//! Writing a tree as YAML that both 1.1 and 1.2 read back the same.

use std::fmt::Write;
use std::net::Ipv4Addr;

use super::Tree;

const TYPED_WORDS: [&str; 9] = ["true", "false", "yes", "no", "on", "off", "y", "n", "null"];

impl Tree {
    pub fn to_yaml(&self) -> String {
        let mut text = String::new();
        self.write(&mut text, 0);
        text.trim_start().to_owned()
    }

    /// Goes on after a `:` or a `-`, and ends the line.
    fn write(&self, text: &mut String, indent: usize) {
        let margin = " ".repeat(indent);
        match self {
            Self::Map(map) if !map.is_empty() => {
                let follows_dash = text.ends_with('-');
                text.push(if follows_dash { ' ' } else { '\n' });
                for (place, (key, value)) in map.iter().enumerate() {
                    let is_number = key.parse::<u64>().is_ok_and(|number| number.to_string() == *key);
                    let key = if is_number { key.clone() } else { string(key) };
                    _ = write!(text, "{}{key}:", if follows_dash && place == 0 { "" } else { &margin });
                    value.write(text, indent + 2);
                }
            }
            Self::List(items) if !items.is_empty() => {
                text.push('\n');
                for item in items {
                    _ = write!(text, "{margin}-");
                    item.write(text, indent + 2);
                }
            }
            Self::Map(_) => text.push_str(" {}\n"),
            Self::List(_) => text.push_str(" []\n"),
            Self::Null => text.push('\n'),
            Self::Tagged { tag, text: value } => _ = writeln!(text, " !{tag} {}", quoted(value)),
            Self::Scalar { text: value, is_plain: true } if !value.contains('\n') => {
                _ = writeln!(text, " {value}")
            }
            Self::Scalar { text: value, .. } if indent > 0 && suits_a_block(value) => {
                text.push_str(if value.ends_with('\n') { " |\n" } else { " |-\n" });
                value.lines().for_each(|line| {
                    _ = writeln!(text, "{}{line}", if line.is_empty() { "" } else { &margin })
                });
            }
            Self::Scalar { text: value, .. } => _ = writeln!(text, " {}", string(value)),
        }
    }
}

fn needs_escape(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{a0}' | '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}

fn suits_a_block(text: &str) -> bool {
    text.contains('\n')
        && !text.starts_with([' ', '\n'])
        && !text.ends_with("\n\n")
        && text.split('\n').all(|line| !line.contains(needs_escape) && !line.ends_with(' '))
}

fn string(text: &str) -> String {
    let is_plain = text.starts_with(char::is_alphabetic)
        && !text.ends_with(' ')
        && text.chars().all(|c| c.is_alphanumeric() || " _-./,()".contains(c))
        && !TYPED_WORDS.iter().any(|word| word.eq_ignore_ascii_case(text));
    if is_plain || text.parse::<Ipv4Addr>().is_ok() { text.to_owned() } else { quoted(text) }
}

fn quoted(text: &str) -> String {
    let escaped = text.chars().map(|character| match character {
        '"' | '\\' => format!("\\{character}"),
        '\n' => "\\n".into(),
        _ if needs_escape(character) => format!("\\u{:04x}", u32::from(character)),
        _ => character.into(),
    });
    format!("\"{}\"", escaped.collect::<String>())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn again(tree: &Tree) -> Tree {
        Tree::parse(&tree.to_yaml(), "t.yaml".as_ref()).unwrap()
    }

    #[test]
    fn a_file_is_written_again_with_its_order_its_text_and_its_types() {
        let text = "z: 0123\na: yes\n\"on\": \"no\"\n10: 17.10\nlist:\n  - k: 1\n    l:\n      -\n        - x\n  - []\nnone:\ntext: |\n  one\n\n    two\n";
        let tree = Tree::parse(text, "t.yaml".as_ref()).unwrap();
        assert_eq!(tree.to_yaml(), text);
        let json = r#"{"z":"0123","a":true,"on":"no","10":"17.10","list":[{"k":1,"l":[["x"]]},[]],"none":null,"text":"one\n\n  two\n"}"#;
        assert_eq!(tree.to_json().to_string(), json);
    }

    #[test]
    fn any_text_comes_back_as_that_text() {
        let pieces = [
            "a", "1", " ", "\n", "\t", ":", "#", "-", "\"", "'", "\\", "!", "&", "no", "é", "\u{85}",
            "\u{a0}", "~", "<<", "|",
        ];
        let mut random = fastrand::Rng::with_seed(5);
        for _ in 0..5000 {
            let text: String = (0..random.usize(..6)).map(|_| pieces[random.usize(..pieces.len())]).collect();
            let key = format!("k{text}");
            let tree = Tree::from([(
                &*key,
                Tree::List(vec![Tree::from(&*text), Tree::from([("v", Tree::from(&*text))])]),
            )]);
            assert_eq!(again(&tree).to_json(), tree.to_json(), "{text:?}");
        }
    }
}
