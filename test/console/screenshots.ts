// Makes the pictures of docs/console.md from a real cell: `node test/console/screenshots.ts [folder] [--all]`.
import { join } from "node:path";
import { parseArgs } from "node:util";
import { parseEther } from "viem";
import { outputOf } from "../gates/market.ts";
import { launchBrowser } from "../support/browser.ts";
import { injectWallet, press, startConsole, visit } from "./support.ts";

const { values, positionals } = parseArgs({ options: { all: { type: "boolean" } }, allowPositionals: true });
const [folder = "docs/images"] = positionals;
const DESKTOP = { width: 1200, height: 800 };
const PHONE = { width: 390, height: 800 };

const { market, url, overMcp, close } = await startConsole();
const { chain } = market;

async function earn(ether) {
  const { submission } = await market.post({ reward: parseEther(ether) });
  outputOf(await market.invoke("tender_submit", submission));
}

await earn("0.02");
await market.post();
await overMcp("tender_mint", market.minting({ rewardWei: "0.01 ETH" }));
await overMcp("tender_mint", market.minting({ rewardWei: "0.7 ETH" }));
await overMcp("tender_mint", market.minting({ rewardWei: "0.3 ETH" }));
await overMcp("lease_request", { capabilities: ["tender_mint"], spend: ["0.1 ETH"] });

const browser = await launchBrowser();
const page = await browser.newPage({ viewport: DESKTOP, locale: "en-GB", timezoneId: "UTC" });
await injectWallet(page, chain, market.keys.owner);

async function shoot(name, viewport, colorScheme) {
  await page.setViewportSize(viewport);
  await page.emulateMedia({ colorScheme });
  await page.screenshot({ path: join(folder, `console-${name}.png`) });
}

await page.goto(`${url}/console`);
await page.getByRole("button").waitFor();
if (values.all) await shoot("sign-in", DESKTOP, "light");
await press(page, "Sign in with a wallet");
await page.getByText("Needs you").waitFor();
await shoot("overview", DESKTOP, "light");
await shoot("phone", PHONE, "light");

await press(page.getByRole("listitem").first(), "Review");
await page.getByRole("dialog").waitFor();
await shoot("hold", PHONE, "dark");
await press(page, "Close");

await visit(page, "Decisions");
await shoot("decisions", DESKTOP, "dark");
for (const title of values.all ? ["Holds", "Tenders", "Jobs", "Leases", "Record"] : []) {
  await visit(page, title);
  await shoot(title.toLowerCase(), DESKTOP, "light");
  await shoot(`${title.toLowerCase()}-phone`, PHONE, "dark");
}

for (const [days, ether] of [
  [3, "0.008"],
  [1, "0.014"],
  [4, "0.011"],
  [2, "0.026"],
  [3, "0.018"],
  [1, "0.031"],
]) {
  await chain.mineAt((await chain.now()) + BigInt(days * 86_400));
  await earn(ether);
}
await page.clock.setFixedTime(Number(await chain.now()) * 1000);
await visit(page, "Earnings");
await shoot("earnings", DESKTOP, "light");

await browser.close();
await close();
