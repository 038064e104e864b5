//! The real binary as a server, for the tests that do things to a process.

use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Child, ExitStatus, Stdio};

use rustix::process::{Pid, Signal, kill_process};

use super::{Client, Database, eventually};

pub struct Process {
    child: Child,
    pub url: String,
    log: PathBuf,
}

impl Process {
    pub fn start(database: &Database, flags: &[&str]) -> Self {
        let log = database.path(&format!("{:x}.log", getrandom::u64().unwrap()));
        let mut command = database.command(&[&["serve", "--listen", "127.0.0.1:0"], flags].concat());
        let mut child = command.stdout(Stdio::piped()).stderr(std::fs::File::create(&log).unwrap()).spawn().unwrap();
        let greeting = BufReader::new(child.stdout.take().unwrap()).lines().next();
        let url = greeting.and_then(|line| Some(line.ok()?.strip_prefix("Listening on ")?.to_owned()));
        let process = Self { child, url: url.unwrap_or_default(), log };
        assert!(!process.url.is_empty(), "it did not start: {}", process.log());
        process
    }

    pub fn client(&self, token: &str) -> Client {
        Client::new(&self.url, token)
    }

    pub fn pid(&self) -> Pid {
        Pid::from_child(&self.child)
    }

    pub fn signal(&self, signal: Signal) {
        kill_process(self.pid(), signal).unwrap();
    }

    pub fn log(&self) -> String {
        std::fs::read_to_string(&self.log).unwrap()
    }

    pub async fn exit(&mut self) -> ExitStatus {
        eventually("the server exits", async || self.child.try_wait().unwrap().is_some()).await;
        self.child.wait().unwrap()
    }
}

impl Drop for Process {
    /// `kill -9`.
    fn drop(&mut self) {
        drop((self.child.kill(), self.child.wait()));
    }
}
