//! `squeeze gain`.

use std::io::{self, Write};
use std::time::SystemTime;

use anyhow::{Context, Result};
use squeeze_agents::state_folder;
use squeeze_agents::terminal::say;
use squeeze_proxy::relay::{base_url, page_key};
use squeeze_settings::{Config, Settings};
use squeeze_state::{Bill, Gain, NO_BILL};

use crate::tables;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct ShowGain {
    #[command(flatten)]
    period: Period,
    /// Print every row as JSON
    #[arg(long)]
    json: bool,
    /// Print the address at which a running proxy shows the same as a page
    #[arg(long, conflicts_with_all = ["json", "days"])]
    url: bool,
    /// Forget all that is recorded. Stored originals stay
    #[arg(long, conflicts_with_all = ["json", "days", "url"])]
    reset: bool,
}

const EXAMPLES: &str = "\
Examples:
  squeeze gain
  squeeze gain --days 7
  squeeze gain --json | jq .bill.total.share_saved";

const EMPTY: &str = "\
No savings are recorded yet. To start:
  squeeze wrap -- claude       run an agent with its tool output shrunk
  squeeze run -- cargo test    shrink one command's output
  squeeze discover             see what past sessions would have saved";

// The `--days` option.
#[derive(clap::Args)]
pub struct Period {
    /// Count only the last N times 24 hours
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    days: Option<u32>,
}

impl Period {
    /// Its start, in milliseconds since 1970.
    pub fn start(&self) -> u64 {
        let now = SystemTime::UNIX_EPOCH.elapsed().map_or(0, |it| it.as_millis() as u64);
        self.days.map_or(0, |days| now.saturating_sub(u64::from(days) * 24 * 60 * 60 * 1000))
    }

    /// What the journal says of it.
    pub fn gain(&self) -> Result<Gain> {
        let mut contents = Settings::for_reading()
            .journal_to_read()
            .read()
            .context("cannot read the statistics")?;
        let start = self.start();
        contents.events.retain(|it| it.time >= start);
        contents.payments.retain(|payment| payment.time >= start);
        Ok(Gain::local(contents))
    }
}

impl ShowGain {
    pub fn run(self, out: &mut dyn Write) -> Result<()> {
        if self.reset {
            Settings::for_reading()
                .journal_to_read()
                .reset()
                .context("cannot remove the statistics")?;
            say("squeeze: the statistics are reset");
            return Ok(());
        }
        let settings = Config::read(None)?.settings;
        if self.url {
            return print_url(&settings, out);
        }
        if !settings.stats.value {
            let origin = &settings.stats.origin;
            say(format_args!("squeeze: nothing new is recorded, since {origin} turns `stats` off"));
        }
        let gain = self.period.gain()?;
        if self.json {
            return Ok(writeln!(out, "{}", serde_json::to_string(&gain)?)?);
        }
        match &gain.bill {
            Some(bill) => print_bill(bill, out)?,
            None if !gain.real.is_empty() => writeln!(out, "{NO_BILL}")?,
            None => {}
        }
        match (gain.real.is_empty(), self.period.days) {
            (false, _) => writeln!(out, "Saved {}.", gain.real.headline())?,
            (true, _) if gain.bill.is_some() => writeln!(out, "No tool result is recorded.")?,
            (true, Some(days)) => writeln!(out, "No savings are recorded within --days {days}.")?,
            (true, None) => writeln!(out, "{EMPTY}")?,
        }
        gain.notes().iter().try_for_each(|note| writeln!(out, "{note}"))?;
        tables::print(&gain.real.days(), out)?;
        Ok(gain.real.savings().iter().try_for_each(|table| tables::print(table, out))?)
    }
}

fn print_bill(bill: &Bill, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "{}.", bill.headline())?;
    bill.notes().iter().try_for_each(|note| writeln!(out, "{note}"))?;
    bill.charts().iter().try_for_each(|chart| tables::print(chart, out))?;
    writeln!(out)
}

fn print_url(settings: &Settings, out: &mut dyn Write) -> Result<()> {
    let key = page_key(&state_folder()?).context("cannot read the proxy's token")?;
    Ok(writeln!(out, "{}/squeeze/?key={key}", base_url(settings.port.value.0, None, None))?)
}
