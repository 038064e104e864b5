//! An SMTP server on loopback that keeps what it is sent.

use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::mpsc::{Receiver, Sender, channel};

pub struct Mailbox {
    url: String,
    received: Receiver<String>,
}

fn converse(mut stream: TcpStream, keep: &Sender<String>) -> std::io::Result<()> {
    let mut lines = BufReader::new(stream.try_clone()?).lines().map_while(Result::ok);
    stream.write_all(b"220 ready\r\n")?;
    while let Some(command) = lines.next() {
        if command == "DATA" {
            stream.write_all(b"354 go on\r\n")?;
            let mail: Vec<String> = lines.by_ref().take_while(|line| line != ".").collect();
            drop(keep.send(mail.join("\n").replace("=\n", "")));
        }
        stream.write_all(if command == "QUIT" { b"221 bye\r\n" } else { b"250 ok\r\n" })?;
    }
    Ok(())
}

impl Mailbox {
    pub fn start() -> Self {
        let (listener, (keep, received)) = (TcpListener::bind("127.0.0.1:0").unwrap(), channel());
        let url = format!("smtp://{}", listener.local_addr().unwrap());
        std::thread::spawn(move || listener.incoming().flatten().for_each(|stream| drop(converse(stream, &keep))));
        Self { url, received }
    }

    pub fn flags(&self) -> [&str; 4] {
        ["--smtp-url", &self.url, "--mail-from", "register@example.com"]
    }

    /// What has come since the last call, headers included.
    pub fn take(&self) -> Vec<String> {
        self.received.try_iter().collect()
    }
}
