//! One process group, from its start until nothing of it is left.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;
use std::process::{Command, ExitStatus};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use super::group::Group;
use super::log::{self, CappedLog};
use super::{TICK, check_interrupt, signals};
use crate::Result;
use crate::platform::{processes, signal};

/// How long output may go on after the command's own process has ended.
const LINGER: Duration = Duration::from_millis(300);
/// How far behind the tail of an overlong log may be on the disk.
const SAVE_EVERY: Duration = Duration::from_secs(1);
/// The limit for a report. A transcript stops just past it, so that its reader refuses it.
const MOST_TRANSCRIPT_BYTES: u64 = 4 << 30;

/// How a group is asked to end early.
#[derive(Clone, Copy)]
pub(super) struct Stopping {
    /// Between asking and killing.
    pub grace: Duration,
    /// Whether it gets the signal that we got, in place of TERM.
    pub forwards_signal: bool,
}

pub struct Running {
    group: Group,
    sink: Arc<Mutex<Option<Sink>>>,
    watch: Watch,
    started: Instant,
    stopping: Stopping,
}

pub struct Finished {
    /// `None` if the job ran out of time. Death by signal N is 128 + N.
    pub exit_code: Option<i32>,
    pub elapsed: Duration,
}

impl Running {
    /// `lock` stays held for as long as the group lives, which itself does not get it.
    pub(super) fn start(
        mut command: Command,
        log: &Path,
        transcript: Option<&Path>,
        lock: Option<&File>,
        stopping: Stopping,
    ) -> io::Result<Self> {
        let (output, writer) = io::pipe()?;
        command.stdout(writer.try_clone()?).stderr(writer);
        Self::spawn(command, output, Sink::create(log, transcript)?, lock, stopping)
    }

    /// The same, with standard output kept apart from the log.
    pub(super) fn start_apart(
        mut command: Command,
        output: io::PipeWriter,
        log: &Path,
        stopping: Stopping,
    ) -> io::Result<Self> {
        let (errors, writer) = io::pipe()?;
        command.stdout(output).stderr(writer);
        Self::spawn(command, errors, Sink::create(log, None)?, None, stopping)
    }

    fn spawn(
        command: Command,
        output: io::PipeReader,
        sink: Sink,
        lock: Option<&File>,
        stopping: Stopping,
    ) -> io::Result<Self> {
        let sink = Arc::new(Mutex::new(Some(sink)));
        let started = Instant::now();
        let (group, mut child) = Group::spawn(command, lock)?;

        let (sender, receiver) = mpsc::channel();
        thread::spawn({
            let (sink, sender) = (Arc::clone(&sink), sender.clone());
            move || drain(output, &sink, &sender)
        });
        thread::spawn(move || sender.send(News::Exited(child.wait())));
        let watch = Watch { receiver, exit: None, output_closed: false };
        Ok(Self { group, sink, watch, started, stopping })
    }

    /// Whether the command's own process has ended.
    pub fn has_exited(&mut self) -> bool {
        while let Ok(news) = self.watch.receiver.try_recv() {
            self.watch.take_in(news);
        }
        self.watch.exit.is_some()
    }

    /// Gives the command that much longer to end by itself, and then ends all of it.
    pub fn finish_within(self, grace: Duration) -> Result<Finished> {
        let timeout = self.started.elapsed() + grace;
        self.finish(timeout)
    }

    /// Waits for the command, and then ends whatever it started.
    pub fn finish(self, timeout: Duration) -> Result<Finished> {
        let Self { group, sink, mut watch, started, stopping } = self;
        let sink = || sink.lock().unwrap_or_else(PoisonError::into_inner);
        let must_end = |watch: &Watch| watch.exit.is_some() || signals::received() > 0;
        while !must_end(&watch) && started.elapsed() < timeout {
            watch.until(timeout.saturating_sub(started.elapsed()).min(SAVE_EVERY), must_end);
            sink().iter_mut().for_each(Sink::save);
        }
        let (elapsed, is_cut_short) = (started.elapsed(), watch.exit.is_none());
        let is_over = |watch: &Watch| watch.exit.is_some() && watch.output_closed;
        if !is_cut_short {
            watch.until(LINGER, is_over);
        }
        if !is_over(&watch) {
            let forwarded = signals::first().filter(|_| stopping.forwards_signal);
            group.signal(forwarded.unwrap_or(signal::TERM), watch.exit.is_none());
            watch.until(if is_cut_short { stopping.grace } else { LINGER }, |watch| {
                is_over(watch) || signals::received() > 1
            });
        }
        group.signal(signal::KILL, watch.exit.is_none());
        watch.until(stopping.grace, |watch| watch.exit.is_some());
        drop(group);
        watch.until(LINGER, is_over);

        // Taking the sink lets go of a pipe that something unkillable still holds open.
        let written = sink().take().map_or(Ok(()), Sink::finish);
        check_interrupt()?;
        written?;
        let status = watch.exit.filter(|_| !is_cut_short).transpose()?;
        Ok(Finished { exit_code: status.map(processes::exit_code), elapsed })
    }
}

enum News {
    Exited(io::Result<ExitStatus>),
    OutputClosed,
}

struct Watch {
    receiver: Receiver<News>,
    exit: Option<io::Result<ExitStatus>>,
    output_closed: bool,
}

impl Watch {
    fn until(&mut self, most: Duration, is_done: impl Fn(&Self) -> bool) {
        let started = Instant::now();
        while !is_done(self) && started.elapsed() < most {
            if let Ok(news) = self.receiver.recv_timeout(TICK) {
                self.take_in(news);
            }
        }
    }

    fn take_in(&mut self, news: News) {
        match news {
            News::Exited(status) => self.exit = Some(status),
            News::OutputClosed => self.output_closed = true,
        }
    }
}

struct Sink {
    log: CappedLog,
    transcript: Option<io::BufWriter<fs_err::File>>,
    received: u64,
    /// The first failure to write. The output is drained regardless, so the step never blocks.
    written: io::Result<()>,
}

impl Sink {
    fn create(log: &Path, transcript: Option<&Path>) -> io::Result<Self> {
        Ok(Self {
            log: CappedLog::create(log, log::MOST_BYTES)?,
            transcript: transcript.map(fs_err::File::create).transpose()?.map(io::BufWriter::new),
            received: 0,
            written: Ok(()),
        })
    }

    fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.log.write(bytes)?;
        let has_room = self.received <= MOST_TRANSCRIPT_BYTES;
        self.received += bytes.len() as u64;
        self.transcript.as_mut().filter(|_| has_room).map_or(Ok(()), |file| file.write_all(bytes))
    }

    fn save(&mut self) {
        if self.written.is_ok() {
            self.written = self.log.save();
        }
    }

    fn finish(mut self) -> io::Result<()> {
        self.save();
        self.written?;
        self.transcript.map_or(Ok(()), |mut file| file.flush())
    }
}

fn drain(mut output: io::PipeReader, sink: &Mutex<Option<Sink>>, news: &Sender<News>) {
    let mut buffer = vec![0; 64 * 1024];
    loop {
        let length = match output.read(&mut buffer) {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
            Ok(0) | Err(_) => break,
            Ok(length) => length,
        };
        match sink.lock().unwrap_or_else(PoisonError::into_inner).as_mut() {
            Some(sink) if sink.written.is_ok() => sink.written = sink.write(&buffer[..length]),
            Some(_) => {}
            None => break,
        }
    }
    _ = news.send(News::OutputClosed);
}
