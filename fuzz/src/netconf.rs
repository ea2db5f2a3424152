//! Both framings give the same messages however the bytes are split, and any XML can be read.

#![no_main]

use netsextant_platforms::junos::{Question, command};
use netsextant_redact::{Origin, Redactor};
use netsextant_transport::netconf::{Decoder, Framing};

/// The messages before any fault, and whether there was one.
fn messages(framing: Framing, bytes: &[u8], chunk: usize) -> (Vec<Vec<u8>>, bool) {
    let (mut decoder, mut messages) = (Decoder::default(), Vec::new());
    decoder.framing = framing;
    for part in bytes.chunks(chunk) {
        decoder.push(part);
        loop {
            match decoder.message(usize::MAX) {
                Ok(Some(message)) => messages.push(message),
                Ok(None) => break,
                Err(_) => return (messages, true),
            }
        }
    }
    (messages, false)
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let [bytes @ .., chunk] = input else { return };
    for framing in [Framing::EndMarker, Framing::Chunks] {
        assert_eq!(messages(framing, bytes, usize::from(*chunk) + 1), messages(framing, bytes, usize::MAX));
    }
    let xml = String::from_utf8_lossy(bytes);
    command::outline(&Redactor::disabled().mask(xml.to_string(), Origin::default()));
    for question in
        [Question::Routes { destination: None, table: None }, Question::ClusterStatus { group: None }]
    {
        question.parts().unwrap()[0].layout.render(&xml);
    }
});
