import { execFileSync } from "node:child_process";
import { chromium } from "playwright-core";

// Starts the Chromium that CHROMIUM names, or else the one on the path.
export function launch() {
  const executablePath = process.env.CHROMIUM || execFileSync("sh", ["-c", "command -v chromium"]).toString().trim();
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}
