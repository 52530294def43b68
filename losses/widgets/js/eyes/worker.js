// The worker of EyesExplorer.

import { serveSession } from "../playground/session.js";
import { Run } from "./run.js";

serveSession(Run);
