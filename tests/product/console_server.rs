//! Two logins in a row over Telnet. The servers' words are model-labelled; tests/peers has real `login`s.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;

use crate::assert_holds;
use crate::lab::Lab;

/// Gives the answer, and the lines that a server heard which says each of `replies` in turn.
fn converse(keys: &str, replies: [&'static str; 4]) -> (String, Vec<String>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    let server = std::thread::spawn(move || {
        let (mut stream, _) = listener.accept().unwrap();
        let typed = BufReader::new(stream.try_clone().unwrap()).split(b'\r').map_while(Result::ok);
        let lines = typed.map(|line| line.into_iter().filter(u8::is_ascii_graphic).map(char::from).collect());
        let mut lines = lines.filter(|line: &String| !line.is_empty());
        let say = |reply: &str| stream.write_all(reply.as_bytes()).ok().and_then(|()| lines.next());
        replies.into_iter().map_while(say).collect()
    });
    let lab = Lab::empty();
    let device = format!("platform: ios, transport: telnet, address: 127.0.0.1, port: {port}, {keys}");
    lab.write(
        "netsextant.yaml",
        &format!("devices: {{r: {{username: ops, password: of-device, {device}}}}}"),
    );
    let answer = lab.run(&["run-show", "--target=r", "--commands=show version"]).stdout;
    (answer, server.join().unwrap())
}

#[test]
fn a_console_server_that_refuses_its_password_never_gets_the_devices() {
    for refusal in [
        "********\r\nLogin incorrect\r\nts1 login: ",
        "\r\n% Error in authentication.\r\n\r\nUsername: ",
        "\r\nZugang verweigert\r\nUsername: ",
    ] {
        let keys = "console_username: amy, console_password: of-console";
        let (answer, heard) = converse(keys, ["Username: ", "\r\nPassword: ", refusal, "\r\nPassword: "]);
        assert_eq!(heard, ["amy", "of-console"], "{refusal}");
        assert_holds(&answer, &["r: login rejected"]);
    }
}

#[test]
fn after_password_ok_the_same_question_is_the_devices() {
    let replies = ["Username: ", "\r\nPassword: ", "\r\nPassword OK\r\n\r\nUsername: ", "\r\nPassword: "];
    assert_eq!(converse("timeout: 30", replies).1, ["ops", "of-device", "ops", "of-device"]);
    let keys = "console_username: amy, console_password: of-console";
    assert_eq!(converse(keys, replies).1, ["amy", "of-console", "ops", "of-device"]);
}
