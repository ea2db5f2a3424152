//! Telnet's option negotiation (RFC 854, 1073, 1091), without I/O.

use std::collections::HashSet;

use crate::Size;

pub const IAC: u8 = 255;
const DONT: u8 = 254;
const DO: u8 = 253;
const WONT: u8 = 252;
const WILL: u8 = 251;
const BEGIN: u8 = 250;
const END: u8 = 240;

const ECHO: u8 = 1;
const SUPPRESS_GO_AHEAD: u8 = 3;
const TERMINAL_TYPE: u8 = 24;
const WINDOW_SIZE: u8 = 31;

#[derive(Clone, Copy, Default)]
enum State {
    #[default]
    Text,
    Command,
    Option(u8),
    SubnegotiationStart,
    Subnegotiation(u8),
    SubnegotiationCommand(u8),
}

#[derive(Default)]
pub struct Codec {
    state: State,
    size: Size,
    /// Agreeing twice would have two polite ends agree for ever.
    agreed: HashSet<(u8, u8)>,
}

impl Codec {
    pub fn with_size(size: Size) -> Self {
        Self { size, ..Self::default() }
    }

    /// The text within `bytes`. What must be sent back is added to `replies`.
    pub fn decode(&mut self, bytes: &[u8], replies: &mut Vec<u8>) -> Vec<u8> {
        let mut text = Vec::with_capacity(bytes.len());
        for &byte in bytes {
            self.state = match (self.state, byte) {
                (State::Text, IAC) => State::Command,
                (State::Text, _) | (State::Command, IAC) => {
                    text.push(byte);
                    State::Text
                }
                (State::Command, WILL..=DONT) => State::Option(byte),
                (State::Command, BEGIN) => State::SubnegotiationStart,
                (State::Command, _) => State::Text,
                (State::Option(verb), option) => {
                    self.negotiate(verb, option, replies);
                    State::Text
                }
                (State::SubnegotiationStart, option) => State::Subnegotiation(option),
                (State::Subnegotiation(option), IAC) => State::SubnegotiationCommand(option),
                (State::SubnegotiationCommand(option), END) => {
                    if option == TERMINAL_TYPE {
                        replies
                            .extend([&[IAC, BEGIN, TERMINAL_TYPE, 0], &b"vt100"[..], &[IAC, END]].concat());
                    }
                    State::Text
                }
                (State::Subnegotiation(option) | State::SubnegotiationCommand(option), _) => {
                    State::Subnegotiation(option)
                }
            };
        }
        text
    }

    fn negotiate(&mut self, verb: u8, option: u8, replies: &mut Vec<u8>) {
        let reply = match (verb, option) {
            (WILL, ECHO | SUPPRESS_GO_AHEAD) => self.agreed.insert((WILL, option)).then_some(DO),
            (DO, SUPPRESS_GO_AHEAD | TERMINAL_TYPE | WINDOW_SIZE) => {
                self.agreed.insert((DO, option)).then_some(WILL)
            }
            (WILL, _) => Some(DONT),
            (DO, _) => Some(WONT),
            (WONT, _) => self.agreed.remove(&(WILL, option)).then_some(DONT),
            _ => self.agreed.remove(&(DO, option)).then_some(WONT),
        };
        let Some(reply) = reply else { return };
        replies.extend([IAC, reply, option]);
        if (reply, option) == (WILL, WINDOW_SIZE) {
            replies.extend([IAC, BEGIN, WINDOW_SIZE]);
            for byte in [self.size.columns.to_be_bytes(), self.size.rows.to_be_bytes()].concat() {
                replies.extend(std::iter::repeat_n(byte, if byte == IAC { 2 } else { 1 }));
            }
            replies.extend([IAC, END]);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn negotiation_is_answered_once_and_kept_out_of_the_text_however_it_is_split() {
        let received = [
            &[IAC, WILL, ECHO, b'a', IAC, WILL, ECHO, IAC, DO, 39, IAC, IAC, IAC, DO, WINDOW_SIZE][..],
            &[IAC, BEGIN, TERMINAL_TYPE, 1, IAC, END, IAC, 241, b'b'],
        ]
        .concat();
        let expected = [
            &[IAC, DO, ECHO, IAC, WONT, 39, IAC, WILL, WINDOW_SIZE][..],
            &[IAC, BEGIN, WINDOW_SIZE, 1, IAC, IAC, 3, 232, IAC, END],
            &[IAC, BEGIN, TERMINAL_TYPE, 0, b'v', b't', b'1', b'0', b'0', IAC, END],
        ]
        .concat();
        for size in 1..=received.len() {
            let (mut codec, mut replies) = (Codec::default(), Vec::new());
            let text: Vec<u8> =
                received.chunks(size).flat_map(|chunk| codec.decode(chunk, &mut replies)).collect();
            assert_eq!((text, &replies), (vec![b'a', IAC, b'b'], &expected));
        }
    }
}
