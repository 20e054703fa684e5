BEGIN TRANSACTION;
CREATE TABLE epoch (value TEXT);
INSERT INTO "epoch" VALUES('1DE64C06BCE9901A');
CREATE TABLE forgotten (id TEXT PRIMARY KEY);
CREATE TABLE messages (
    place INTEGER PRIMARY KEY, serial INTEGER UNIQUE, id TEXT, role TEXT, time TEXT, kind TEXT,
    tool TEXT, target TEXT, call TEXT, error INTEGER, reply TEXT, skill TEXT, thread TEXT,
    grown INTEGER, text);
INSERT INTO "messages" VALUES(4398046511360,1,'line-1','user','2026-03-02T09:00:00.000Z','text','','','',0,'','','',0,'Remember this: always reef the mainsail before dusk.');
INSERT INTO "messages" VALUES(4398046511616,2,'line-2','assistant','2026-03-02T09:00:00.000Z','text','','','',0,'msg-2','','',0,X'78010BC9485528CFCC4BCE50C84ACC2D56C8CC53482BCA2F2ED153081995180D9261961800070E0580');
CREATE TABLE seen (hash INTEGER PRIMARY KEY);
INSERT INTO "seen" VALUES(-3604713424519951269);
INSERT INTO "seen" VALUES(939335563928498903);
CREATE TABLE sessions (
    number INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT UNIQUE, agent TEXT,
    project TEXT DEFAULT '', title TEXT DEFAULT '', branch TEXT DEFAULT '', opening TEXT DEFAULT '',
    started TEXT DEFAULT '', ended TEXT DEFAULT '', messages INTEGER DEFAULT 0);
INSERT INTO "sessions" VALUES(1,'s-1','claude','/srv/shop','','','Remember this: always reef the mainsail before dusk.','2026-03-02T09:00:00.000Z','2026-03-02T09:00:00.000Z',2);
CREATE TABLE skills (name TEXT, session INTEGER, time TEXT, PRIMARY KEY (name, session));
CREATE TABLE sources (path BLOB PRIMARY KEY, signature INTEGER, bookmark TEXT, problems TEXT);
INSERT INTO "sources" VALUES(X'2F7372762F732D312E6A736F6E6C',1428234676385937485,'[1190, 2551516261, {"session": "s-1", "line": 2, "agent": "claude", "named": true, "located": true, "title_rank": 0}]','[]');
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('sessions',1);
COMMIT;
PRAGMA user_version = 1;
