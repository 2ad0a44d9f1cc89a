written_by: a model
title: Raise the frame limit to 1 MiB, and buffer writes to the log
files:
  Cargo.toml: |
    [package]
    name = "journal"
    version = "0.3.0"
    edition = "2021"
  src/lib.rs: |
    mod frame;
    pub mod log;
  src/frame.rs: |
    use std::io::{self, Read, Write};

    pub fn write(out: &mut impl Write, payload: &[u8]) -> io::Result<()> {
        out.write_all(&(payload.len() as u16).to_le_bytes())?;
        out.write_all(payload)
    }

    pub fn read(input: &mut impl Read) -> io::Result<Vec<u8>> {
        let mut length = [0; 2];
        input.read_exact(&mut length)?;
        let mut payload = vec![0; u16::from_le_bytes(length) as usize];
        input.read_exact(&mut payload)?;
        Ok(payload)
    }
  src/log.rs: |
    use crate::frame;
    use std::fs::{File, OpenOptions};
    use std::io;
    use std::path::Path;

    pub const MAX_RECORD: usize = 60 * 1024;

    pub struct Log {
        file: File,
    }

    impl Log {
        pub fn open(path: &Path) -> io::Result<Self> {
            let file = OpenOptions::new().create(true).append(true).open(path)?;
            Ok(Self { file })
        }

        pub fn append(&mut self, record: &[u8]) -> io::Result<()> {
            if record.len() > MAX_RECORD {
                return Err(io::Error::new(io::ErrorKind::InvalidInput, "record too large"));
            }
            frame::write(&mut self.file, record)
        }

        pub fn commit(&mut self) -> io::Result<()> {
            self.file.sync_data()
        }
    }

    pub fn replay(path: &Path) -> io::Result<impl Iterator<Item = Vec<u8>>> {
        let mut file = io::BufReader::new(File::open(path)?);
        Ok(std::iter::from_fn(move || frame::read(&mut file).ok()))
    }
change:
  src/log.rs:
    - { replace: "use std::io;", with: "use std::io::{self, BufWriter};" }
    - { replace: "60 * 1024", with: "1024 * 1024" }
    - { replace: "file: File,", with: "file: BufWriter<File>," }
    - { replace: "Ok(Self { file })", with: "Ok(Self { file: BufWriter::new(file) })" }
    - { replace: "self.file.sync_data()", with: "self.file.get_ref().sync_data()" }
defects:
  - about: a frame's length is a u16, so a record over 65,535 bytes corrupts the log
    at:
      - { path: src/log.rs, code: "1024 * 1024" }
      - { path: src/frame.rs, code: "as u16" }
    words: [u16, "65535", "65,535", 16-bit, truncat]
  - about: commit syncs the file without flushing the buffer, so committed records can be lost
    at: [{ path: src/log.rs, code: "get_ref().sync_data()" }]
    words: [flush]
