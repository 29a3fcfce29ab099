//! Decides which step goes next. No I/O and no clock.

use std::cmp::Reverse;

use super::plan::Step;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum State {
    Pending,
    /// Has its turn at a lock that another run holds. It takes up no job.
    Blocked,
    /// Holds its lock, and waits for a job.
    Ready,
    Running,
    Passed,
    NotPassed,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Move {
    Start(usize),
    Skip { step: usize, need: usize },
}

#[derive(Debug)]
pub struct Schedule<'a> {
    steps: &'a [Step<'a>],
    /// Positions of the steps, the most urgent first.
    order: Vec<usize>,
    jobs: usize,
    pub states: Vec<State>,
}

impl<'a> Schedule<'a> {
    /// The longest chains of `durations` start first. With one job, no order is quicker than the declared one.
    pub fn new(steps: &'a [Step<'a>], durations: &[u64], jobs: usize) -> Self {
        let mut chains = durations.to_vec();
        for _ in steps {
            let before = chains.clone();
            for (step, &chain) in steps.iter().zip(&before) {
                for &need in &step.needs {
                    chains[need] = chains[need].max(chain.saturating_add(durations[need]));
                }
            }
            if chains == before {
                break;
            }
        }
        let mut order: Vec<_> = (0..steps.len()).collect();
        if jobs > 1 {
            order.sort_by_key(|&at| Reverse(chains[at]));
        }
        Self { steps, order, jobs, states: vec![State::Pending; steps.len()] }
    }

    pub fn next_move(&self) -> Option<Move> {
        let has_room = self.count(State::Running) < self.jobs;
        self.order.iter().find_map(|&at| match self.states[at] {
            State::Ready if has_room => Some(Move::Start(at)),
            State::Pending => {
                let needs = &self.steps[at].needs;
                if let Some(&need) = needs.iter().find(|&&n| self.states[n] == State::NotPassed) {
                    return Some(Move::Skip { step: at, need });
                }
                let is_due = needs.iter().all(|&need| self.states[need] == State::Passed);
                (has_room && is_due && self.lock_is_free(at)).then_some(Move::Start(at))
            }
            _ => None,
        })
    }

    pub fn count(&self, state: State) -> usize {
        self.states.iter().filter(|&&other| other == state).count()
    }

    fn lock_is_free(&self, at: usize) -> bool {
        !self.steps.iter().zip(&self.states).any(|(step, state)| {
            matches!(state, State::Blocked | State::Ready | State::Running)
                && step.excludes(&self.steps[at])
        })
    }
}
