use std::fs::File;

use rustix::fs::{Mode, OFlags};
use rustix::pty::{OpenptFlags, grantpt, openpt, ptsname, unlockpt};
use rustix::termios::{Winsize, tcsetwinsize};

use crate::support::{ECHO, Home, Launch, read_until};

const ERASE: &str = "\r\x1b[K";

/// The screen's end and the program's end of a new terminal.
fn terminal(columns: u16) -> (File, File) {
    let screen = openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY).unwrap();
    grantpt(&screen).and_then(|()| unlockpt(&screen)).unwrap();
    let flags = OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC;
    let line = rustix::fs::open(ptsname(&screen, []).unwrap(), flags, Mode::empty()).unwrap();
    tcsetwinsize(&line, Winsize { ws_row: 24, ws_col: columns, ws_xpixel: 0, ws_ypixel: 0 })
        .unwrap();
    (screen.into(), line.into())
}

#[test]
fn the_progress_line_fits_and_makes_way_for_other_output() {
    let home = Home::with(&[("topology.yaml", &ECHO.replace("out,", &("雨".repeat(30) + ",")))]);
    let (screen, line) = terminal(40);
    let mut running = home.rainband("run .").stdout(line.try_clone().unwrap()).stderr(line).start();

    read_until(&screen, ERASE);
    let progress = read_until(&screen, "\r");
    assert!(progress.starts_with("running ") && progress.contains("lines 0 (0/s) | 雨"));
    assert!(progress.trim_end().chars().count() + progress.matches('雨').count() < 40);

    running.send("a\n");
    assert!(read_until(&screen, "{\"line\"").ends_with(&format!("{ERASE}{{\"line\"")));
    read_until(&screen, "lines 1 (");
    running.close_input();
    assert!(read_until(&screen, "component").ends_with(&format!("{ERASE}component")));
    read_until(&screen, "the input ended");
    running.wait().exits(0);
}
