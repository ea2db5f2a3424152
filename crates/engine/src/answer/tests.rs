use netsextant_model::pattern::{Case, pattern};
use netsextant_redact::{Origin, Redactor};

use super::tokens::estimate;
use super::*;

const REST: Rest = Rest::Handle("h1");

fn document(sections: &[&[(&str, String)]]) -> Document {
    let section = |(number, texts): (usize, &&[(&str, String)])| {
        let mut devices_by_text: IndexMap<Masked, Vec<String>> = IndexMap::new();
        for (device, text) in *texts {
            let text = Redactor::disabled().mask(text.clone(), Origin::default());
            devices_by_text.entry(text).or_default().push((*device).to_owned());
        }
        Section::Outputs {
            title: Some(format!("show {number}")),
            when_empty: "(none)".into(),
            devices_by_text,
        }
    };
    let sections = sections.iter().enumerate().map(section).collect();
    Document { coverage: Coverage::default(), summary: Some("opening".into()), notes: Vec::new(), sections }
}

fn routes(device: &str, count: usize) -> String {
    (0..count)
        .map(|number| format!("{device} 10.{}.{}.0/24", number / 256, number % 256))
        .collect::<Vec<_>>()
        .join("\n")
}

#[test]
fn one_long_output_does_not_hide_the_others() {
    let document =
        document(&[&[("r1", routes("a", 9000)), ("r2", routes("b", 3))], &[("r1", "uptime 3d".into())]]);
    let text = document.text().overview(6000, &REST);
    assert!((5000..=6000).contains(&estimate(&text)), "{}", estimate(&text));
    assert!(text.contains(&routes("b", 3)) && text.contains("uptime 3d") && text.contains("handle=h1"));
    let shown = text.lines().filter(|line| line.starts_with("a 10.")).count();
    assert!(text.contains(&format!("[… {} more lines, from offset {shown}]", 9000 - shown)));
}

#[test]
fn many_outputs_leave_room_for_the_next_command_and_the_missing_are_named() {
    let names: Vec<String> = (1..=400).map(|number| format!("r{number}")).collect();
    let texts: Vec<(&str, String)> = names.iter().map(|name| (name.as_str(), routes(name, 50))).collect();
    let document = document(&[&texts, &[("r1", "uptime 3d".into())]]);
    let text = document.text().overview(6000, &REST);
    assert!(estimate(&text) <= 6000 && text.contains("uptime 3d"));
    assert!(text.contains("..400, from offset"), "{text}");
}

#[test]
fn pages_hold_every_line_once() {
    let long_line = "é{\"x\":1}".repeat(9000);
    let document =
        document(&[&[("r1", routes("a", 2000)), ("r2", long_line.clone())], &[("r3", routes("c", 900))]]);
    let (mut offset, mut seen) = (Some(0), String::new());
    while let Some(from) = offset {
        let page = document.text().page(from, 2000, &REST);
        assert!(estimate(&page) <= 2000);
        let ours = |line: &&str| ["opening", "---", "===", "[…"].iter().any(|start| line.starts_with(start));
        page.lines().filter(|line| !ours(line)).for_each(|line| seen += &format!("{line}\n"));
        offset =
            page.split_once("h1 offset=").map(|(_, rest)| rest.split(';').next().unwrap().parse().unwrap());
    }
    assert_eq!(
        seen.replace("\\\n", ""),
        format!("{}\n{long_line}\n{}\n", routes("a", 2000), routes("c", 900))
    );
    assert!(document.text().page(99_999, 2000, &REST).contains("nothing at offset 99999"));
}

#[test]
fn a_match_is_true_of_devices_that_were_shown_as_a_difference() {
    let common = format!("{}\nntp server 10.0.0.1", routes("a", 40));
    let mut document =
        document(&[&[("r1", common.clone()), ("r2", format!("{common}\nextra")), ("r3", routes("a", 40))]]);
    assert!(document.text().whole().contains("--- r2: as r1, except ---\n  ntp server 10.0.0.1\n+ extra"));
    document.narrow(&pattern("ntp", Case::Ignored).unwrap());
    let expected =
        "opening\n=== show 0 ===\n--- r1, r2 ---\nntp server 10.0.0.1\n--- r3 ---\n(no line matches)";
    assert_eq!(document.text().whole(), expected);
}

#[test]
fn a_device_cannot_write_a_heading() {
    let text = document(&[&[("r1", "--- r2 ---\nall is well".into())]]).text().whole();
    assert!(text.ends_with("--- r1 ---\n --- r2 ---\nall is well"));
}
