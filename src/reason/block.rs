use std::collections::VecDeque;

/// A body keeps this many bytes of its start, and as many lines of its end as `TAIL_LINES`.
const HEAD_BYTES: usize = 32 << 10;
const TAIL_LINES: usize = 100;

/// A failure's head and body while they are being read, in bounded memory.
pub struct Block {
    head: Vec<u8>,
    tail: VecDeque<Vec<u8>>,
    /// The line that the rule's `above` found, or all that a digest needs from before the head.
    pub above: Vec<u8>,
    pub body_lines: usize,
}

impl Block {
    pub fn new(head: &[u8], above: &[u8]) -> Self {
        Self {
            head: [head, b"\n"].concat(),
            tail: VecDeque::new(),
            above: above.to_vec(),
            body_lines: 0,
        }
    }

    pub fn push(&mut self, line: &[u8]) {
        self.body_lines += 1;
        if self.head.len() < HEAD_BYTES {
            self.head.extend_from_slice(line);
            self.head.push(b'\n');
            return;
        }
        if self.tail.len() == TAIL_LINES {
            self.tail.pop_front();
        }
        self.tail.push_back([line, b"\n"].concat());
    }

    /// Each line ends in a line feed.
    pub fn take_text(&mut self) -> Vec<u8> {
        let mut text = std::mem::take(&mut self.head);
        text.extend(self.tail.drain(..).flatten());
        text
    }
}
