// The playground's worker.

import { Run } from "./run.js";
import { serveSession } from "./session.js";

serveSession(Run);
