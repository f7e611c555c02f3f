// What the API sends, as far as the page reads it. /openapi.json has the whole of it.

/**
 * @typedef {{id: string, name: string, email?: string, zone: string, now: string,
 *   local: boolean, model: boolean, mail: boolean, off?: string[]}} Me
 * @typedef {"pending" | "in_progress" | "done" | "failed"} Status
 * @typedef {{call: string, tool: string, title: string, status: Status, result?: string}} Step
 * @typedef {{goal: string, steps: {title: string, status: Status}[]}} Plan
 * @typedef {{run: number, steps?: Step[], plan?: Plan, trouble?: string}} Work
 * @typedef {{id: string, title: string, unread: number, working?: Work[]}} Chat
 * @typedef {{verb: string, target: string}} Button
 * @typedef {{title?: string, lines?: string[], quote?: string, table?: string[][], remarks?: string[],
 *   status?: string, buttons?: Button[], outcome?: string, html?: string, files?: StoredFile[]}} Card
 * @typedef {{id?: string, revision?: number, kind: string, title?: string, name: string, type?: string, size: number,
 *   url?: string, created_at?: string}} StoredFile
 * @typedef {StoredFile & {latest: number, html?: string, text?: string}} Doc
 * @typedef {{id: number, chat: string, run?: number, from: "you" | "chief", text?: string, markdown?: string, html?: string,
 *   files?: StoredFile[], cards?: Card[], steps?: Step[], unread: boolean, created_at: string}} Message
 * @typedef {{chat: string, run: number, state: string, reason?: string, messages?: Message[]}} Reply
 * @typedef {{name: string, title: string, items: Card[], foot?: Card}} Section
 * @typedef {{sections: Section[]}} Overview
 * @typedef {"remind" | "run" | "watch" | "brief"} Mode
 * @typedef {{id: string, title: string, instructions: string, mode: Mode, state: string, schedule: string, recurring: boolean,
 *   next_at?: string, standing: string, destinations: string[], review: boolean, held?: boolean,
 *   trigger?: string, matching?: string, unless?: string, caution?: string, undo?: Button}} Task
 * @typedef {{id: number, due_at: string, outcome: string, reason?: string, summary?: string, manual: boolean,
 *   late_seconds: number, missed: number, events?: number, interruptions: number, tokens: number, steps?: Step[]}} Run
 * @typedef {{id: string, title: string, mode: Mode, times: string[], thinned: boolean}} AgendaEntry
 * @typedef {{days: string[], tasks: AgendaEntry[]}} Agenda
 * @typedef {{day: string, conversations: number, tasks: number}} DayUsage
 * @typedef {{daily_budget: number, days: DayUsage[], total: import("./cost.js").Cost}} Usage
 * @typedef {{id: string, text: string, list: string, priority: string, state: string, due_at?: string, due_day?: string,
 *   shared: boolean, held?: string, assignee?: string, accepted?: boolean, details?: string[], link?: string}} Todo
 * @typedef {{id: string, title: string, card?: Card, expires_at: string}} Approval
 * @typedef {{id: string, subject?: string, markdown: string}} Draft
 * @typedef {{id: string, name: string, secret?: string, created_at: string, used_at?: string}} Token
 * @typedef {{undo?: Button}} Undoable
 * @typedef {{id?: string, face: Card}} Loop
 * @typedef {{on_me: Loop[], on_others: Loop[]}} Waiting
 * @typedef {{title: string, start: string, end: string, all_day: boolean, location?: string, line: string}} AgendaEvent
 * @typedef {{day: string, connected: boolean, events: AgendaEvent[], unread: string[]}} AgendaDay
 * @typedef {{question: string, state: string, asked_at: string, due_at: string,
 *   answers?: {person: string, name: string, state: string, text?: string}[]}} Round
 * @typedef {{id: string, question: string, summary?: string, state: string, details: string[], rounds?: Round[]}} Ask
 * @typedef {{asker: string, question: string, readers: string, answer?: string}} Question
 * @typedef {{id: string, kind: string, use: string, label: string, grants: string, works: boolean}} Account
 * @typedef {{kind: string, use: string, label: string}} SignIn
 * @typedef {{hours: string, away?: {start: string, end: string}[], muted?: {name: string}[], daily_cap: number, pause?: Button}} Diary
 * @typedef {{kind: string, run?: number, html?: string, step?: Step, plan?: Plan, message?: Message}} LiveEvent
 */

/**
 * @template T
 * @typedef {{items: T[], next?: number}} Page
 */

export {};
