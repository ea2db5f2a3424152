//! Telnet's text and replies are the same however the bytes are split, and escaped text comes through whole.

#![no_main]

use netsextant_transport::telnet::Codec;

const IAC: u8 = 255;

fn decode(bytes: &[u8], chunk: usize) -> (Vec<u8>, Vec<u8>) {
    let (mut codec, mut replies) = (Codec::default(), Vec::new());
    (bytes.chunks(chunk).flat_map(|part| codec.decode(part, &mut replies)).collect(), replies)
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let [bytes @ .., chunk] = input else { return };
    let chunk = usize::from(*chunk) + 1;
    assert_eq!(decode(bytes, chunk), decode(bytes, usize::MAX));
    let escaped: Vec<u8> = bytes.iter().flat_map(|&it| vec![it; if it == IAC { 2 } else { 1 }]).collect();
    assert_eq!(decode(&escaped, chunk), (bytes.to_vec(), Vec::new()));
});
