//! `anatomy review`

use std::io::{self, IsTerminal, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};

use super::analysing::{self, Target};
use super::output;
use crate::analysis::Analysis;
use crate::base::error::{Error, Result};
use crate::base::escape;
use crate::base::files::{self, Original};
use crate::config::review::{self as format, Review, Reviewer};
use crate::config::{self, Config};
use crate::report;
use crate::report::style::fold;
use crate::review::moves::Moves;
use crate::review::{Answers, store, worklist};
use crate::source::{Source, clone};

/// Have a person or an agent correct the labels, the loop, the tools and the capabilities
///
/// On its own it prints a worklist, which says how to answer. Answers are checked, shown with what
/// they move, and then added to anatomy.toml. A bad answer is refused, and nothing is written.
/// Run it again to go deeper.
#[derive(clap::Args)]
#[command(mut_arg("review", |it| it.long("into").help("Keep the review in this file, not in the tree's anatomy.toml")))]
#[command(group = clap::ArgGroup::new("reply").args(["answers", "with", "ask"]))]
#[command(after_help = "\
Examples:
  anatomy review ./harness --with 'claude -p'
  anatomy review ./harness > worklist.md
  anatomy review ./harness --answers reply.md
  anatomy review ./theirs --ask --into reviews/theirs.toml")]
pub struct Args {
    #[command(flatten)]
    target: Target,
    /// Read a reply to the worklist from this file, or from standard input with -
    #[arg(long, value_name = "FILE")]
    answers: Option<PathBuf>,
    /// Pipe the worklist to this shell command, such as your own agent, and read its reply
    #[arg(long, value_name = "COMMAND")]
    with: Option<String>,
    /// Answer at the terminal, one folder or file at a time
    #[arg(long)]
    ask: bool,
    /// Who answers, for reports to say [default: model with --with, person with --ask]
    #[arg(long, value_name = "WHO", ignore_case = true)]
    by: Option<Reviewer>,
    /// Show what the answers would move, and write nothing
    #[arg(long, requires = "reply")]
    dry_run: bool,
    /// Write without asking, as happens anyway where there is no terminal
    #[arg(short, long)]
    yes: bool,
}

pub fn run(mut args: Args) -> Result<ExitCode> {
    // The file may not be there yet, so the shared flag must not read it.
    let outside = args.target.options.review.take();
    let open = || Source::open(&args.target.target, args.target.rev.as_deref());
    let source = open()?;
    if source.is_one_file {
        return Err(Error::new(format!("{} is not a folder", args.target.target)));
    }
    let store = Store::of(&args, outside, &source)?;
    let mut analyser = args.target.options.analyser(&source.root)?;
    analyser.review = store.outside_review()?;
    let before = analysing::with_progress(&analyser, source)?;
    analysing::warn_of_gaps(&[&before]);
    analysing::warn_of_unmatched_settings(&before);

    let target = clone::without_credentials(&args.target.target);
    if before.files.iter().all(|file| !file.language.is_code()) {
        return Err(Error::new(format!("{target} has no code to review")));
    }
    let worklist = || worklist::text(&before, &target, &store.command(&args, &target));
    if args.answers.is_none() && args.with.is_none() && !args.ask {
        let printed = output::print(&worklist());
        analysing::save_cache(&analyser);
        return printed.map(|()| ExitCode::SUCCESS);
    }
    let (path, original) = store.file.as_ref().ok_or_else(|| {
        Error::new(format!("{target} is read from git, so it has no anatomy.toml to write to"))
            .with_help("keep the review in a file of your own, with --into FILE")
    })?;
    let (answers, by) = match (&args.answers, &args.with) {
        (Some(file), _) => (from_file(file, &before, &target)?, None),
        (_, Some(command)) => {
            (from_command(command, &worklist(), &before, &target)?, Some(Reviewer::Model))
        }
        _ => (from_terminal(&before, &target)?, Some(Reviewer::Person)),
    };
    if answers.is_empty() {
        output::print("There are no answers, so nothing was written.\n")?;
        return Ok(ExitCode::SUCCESS);
    }

    let schema = if store.is_outside { format::SCHEMA } else { config::SCHEMA };
    let (text, earlier) = (original.text().unwrap_or_default(), &before.config.review);
    let text = store::merged(text, schema, earlier, &answers, args.by.or(by))?;
    // Read back as the next command will, so that what is shown is what is written.
    let config = match store.is_outside {
        true => {
            Config::parse(&before.config.text)?.with_review(Review::parse(&earlier.origin, &text)?)
        }
        false => Config::parse(&text)?,
    };
    let after = analyser.analyse_with(open()?, config, &|_, _| {})?;
    output::print(&report::review::terminal(
        &Moves::of(&answers, &before, &after),
        output::width(),
    ))?;
    analysing::save_cache(&analyser);

    let shown = escape::terminal(&path.strip_prefix(".").unwrap_or(path).to_string_lossy());
    let is_wanted = !args.dry_run && (args.yes || confirm(&format!("Write to {shown}?"))?);
    if is_wanted {
        original.replace_with(&text)?;
    }
    let outcome = match is_wanted {
        true => {
            format!("Wrote {shown}. Another `anatomy review` asks about what is still in doubt.\n")
        }
        false => "Nothing was written.\n".to_owned(),
    };
    output::print(&fold(&outcome, output::width()))?;
    Ok(ExitCode::SUCCESS)
}

/// Where the review is kept.
struct Store {
    /// `None` for a revision without `--into`.
    file: Option<(PathBuf, Original)>,
    is_outside: bool,
}

impl Store {
    fn of(args: &Args, outside: Option<PathBuf>, source: &Source) -> Result<Self> {
        let own = Path::new(&args.target.target).join(config::FILE_NAME);
        let is_outside = outside.is_some();
        let path = outside.or((!source.is_revision()).then_some(own));
        let file = path.map(|path| Original::read(&path).map(|original| (path, original)));
        Ok(Self { file: file.transpose()?, is_outside })
    }

    fn outside_review(&self) -> Result<Option<Review>> {
        let file = self.file.as_ref().filter(|_| self.is_outside);
        let parse = |(path, original): &(PathBuf, Original)| {
            Review::parse(&path.to_string_lossy(), original.text().unwrap_or_default())
        };
        file.map(parse).transpose()
    }

    /// The command that applies a reply.
    fn command(&self, args: &Args, target: &str) -> String {
        let mut command = format!("anatomy review {}", quoted(target));
        command.extend(args.target.rev.iter().map(|rev| format!(" --rev {}", quoted(rev))));
        match &self.file {
            Some((path, _)) if self.is_outside => {
                command += &format!(" --into {}", quoted(&path.to_string_lossy()));
            }
            Some(_) => {}
            None => command += " --into review.toml",
        }
        command + " --by model --answers -"
    }
}

fn quoted(word: &str) -> String {
    match word.chars().all(|it| it.is_alphanumeric() || "/._-:@+".contains(it)) {
        true => word.to_owned(),
        false => format!("'{}'", word.replace('\'', r"'\''")),
    }
}

fn from_file(path: &Path, analysis: &Analysis<'_>, target: &str) -> Result<Answers> {
    if path != Path::new("-") {
        let text = files::read_text(path)?;
        return Answers::read(&text, &path.to_string_lossy(), analysis, target);
    }
    let mut bytes = Vec::new();
    io::stdin().read_to_end(&mut bytes).map_err(|cause| Error::cannot("read", path, cause))?;
    Answers::read(&files::decode(&bytes), "the reply", analysis, target)
}

/// It runs where the user is, not in the tree, whose files must not decide what a command means.
fn from_command(
    command: &str,
    worklist: &str,
    analysis: &Analysis<'_>,
    target: &str,
) -> Result<Answers> {
    let failed = |cause: io::Error| Error::new(format!("cannot run `{command}`: {cause}"));
    let [shell, flag] = if cfg!(windows) { ["cmd", "/C"] } else { ["sh", "-c"] };
    let mut child = Command::new(shell);
    child.args([flag, command]).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut child = child.spawn().map_err(failed)?;
    output::note(&format!("waiting for the reply of `{command}`"));
    let mut input = child.stdin.take().expect("it is piped");
    let finished = std::thread::scope(|scope| {
        // A command that does not read the worklist is judged by its reply.
        scope.spawn(move || _ = input.write_all(worklist.as_bytes()));
        child.wait_with_output()
    });
    let finished = finished.map_err(failed)?;
    let answers = match finished.status.success() {
        true => Answers::read(&files::decode(&finished.stdout), "the reply", analysis, target),
        false => Err(Error::new(format!("`{command}` failed: {}", finished.status))),
    };
    // A reply costs minutes and money, so a refused one is kept.
    answers.map_err(|error| match keep(&finished.stdout) {
        Some(path) => error.with_help(format!(
            "nothing was written; the reply is in {}: mend it, and give it with --answers",
            path.display()
        )),
        None => error,
    })
}

fn keep(reply: &[u8]) -> Option<PathBuf> {
    if reply.is_empty() {
        return None;
    }
    let mut file =
        tempfile::Builder::new().prefix("anatomy-reply-").suffix(".md").tempfile().ok()?;
    file.write_all(reply).ok()?;
    Some(file.keep().ok()?.1)
}

fn from_terminal(analysis: &Analysis<'_>, target: &str) -> Result<Answers> {
    let labels = Vec::from_iter(format::Outcome::all().map(format::Outcome::name)).join(" ");
    let guide = format!(
        "Type a label, or a whole answer such as `FILE::NAME = safety`. Enter skips, and q ends.\n\
         The labels, which `anatomy review` explains: {labels}\n"
    );
    output::print(&fold(&guide, output::width()))?;
    let mut reply = String::new();
    'questions: for question in worklist::questions(analysis) {
        output::print(&fold(&format!("\n{}", question.text), output::width()))?;
        loop {
            let Some(typed) = prompt("> ")?.filter(|it| it != "q") else { break 'questions };
            let (is_whole, is_skipped) = (typed.contains('='), typed.is_empty());
            let line = if is_whole { typed } else { format!("{} = {typed}", question.place) };
            if !is_skipped {
                let fenced = format!("```answers\n{line}");
                if let Some(fault) = Answers::first_fault(&fenced, analysis, target) {
                    output::warn(&fault);
                    continue;
                }
                reply += &format!("{line}\n");
            }
            if !is_whole {
                break;
            }
        }
    }
    output::print("\n")?;
    Answers::read(&format!("```answers\n{reply}"), "the answers", analysis, target)
}

/// `None` at the end of the input.
fn prompt(text: &str) -> Result<Option<String>> {
    output::print(text)?;
    let line = io::stdin().lines().next().transpose();
    let line = line.map_err(|cause| Error::new(format!("cannot read the answer: {cause}")))?;
    Ok(line.map(|line| line.trim().to_owned()))
}

fn confirm(question: &str) -> Result<bool> {
    if !io::stdin().is_terminal() || !io::stdout().is_terminal() {
        return Ok(true);
    }
    let typed = prompt(&format!("{question} [Y/n] "))?;
    Ok(typed.is_some_and(|it| ["", "y", "yes"].contains(&it.to_lowercase().as_str())))
}
