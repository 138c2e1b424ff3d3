# The replies that `agents demo` plays when no model is set.
#
# This transcript is model-written. It was composed for the demo, and is not a recording of a run.
# Its tool calls go through the real tool loop and change real files. The token counts that a
# replay reports are estimates, at four characters of prompt or reply to a token, and have no price.
#
# docs/actors.md describes the format.

tasks:
  - &goal Build a todo API with tests and docs
  - &framework Choose the web framework and set up the app
  - &model Define a todo and its validation
  - &storage Choose how todos are stored
  - &design Design and document the HTTP interface
  - &routes Add the routes
  - &unit-tests Test the model and the store
  - &guide Write a quick start in the README
  - &ci Set up continuous integration
  - &api-tests Test the routes over HTTP
  - &export Add a command that exports the todos as CSV

corrections:
  fastapi:
    mode: revert
    task: *framework
    guidance: Use FastAPI instead of Flask
  json-file:
    mode: revert
    task: *storage
    guidance: Use a JSON file instead of SQLite
  export:
    mode: append
    guidance: *export

steps:
  - task: *goal
    turns:
      - - { tool: read_file, path: README.md }
    answer:
      choice: Foundations first, then routes, tests and docs
      rationale: The framework, the storage and the interface can each be changed alone, so each is its own decision.
      subtasks:
        - { key: framework, task: *framework }
        - { key: model, task: *model }
        - { key: storage, task: *storage, after: [model] }
        - { key: design, task: *design, after: [model] }
        - { key: routes, task: *routes, after: [framework, model, storage, design] }
        - { key: unit-tests, task: *unit-tests, after: [model, storage] }
        - { key: guide, task: *guide, after: [design] }
        - { key: ci, task: *ci }

  - task: *framework
    turns:
      - - tool: write_file
          path: requirements.txt
          content: |
            flask>=3.0,<4
        - tool: write_file
          path: todo/app.py
          content: |
            from flask import Flask


            def create_app():
                app = Flask(__name__)

                @app.get("/health")
                def health():
                    return {"status": "ok"}

                return app
        - tool: write_file
          path: todo/__main__.py
          content: |
            from todo.app import create_app

            create_app().run(port=8000)
    answer:
      choice: Flask
      rationale: A handful of JSON routes needs little, and Flask brings its own server and test client.
      alternatives: [FastAPI, Django REST framework]

  - task: *framework
    given: [fastapi]
    turns:
      - - &fastapi-requirements
          tool: write_file
          path: requirements.txt
          content: |
            fastapi>=0.115,<1
            httpx>=0.27,<1
            uvicorn>=0.30,<1
        - tool: write_file
          path: todo/app.py
          content: |
            from fastapi import FastAPI


            def create_app():
                app = FastAPI(title="Todo")

                @app.get("/health")
                def health():
                    return {"status": "ok"}

                return app
        - &fastapi-main
          tool: write_file
          path: todo/__main__.py
          content: |
            import uvicorn

            from todo.app import create_app

            uvicorn.run(create_app(), port=8000)
    answer:
      choice: FastAPI on Uvicorn
      rationale: The user asked for FastAPI. Uvicorn serves it, and its test client needs httpx.
      alternatives: [FastAPI on Hypercorn]

  - task: *model
    turns:
      - - tool: write_file
          path: todo/model.py
          content: |
            from dataclasses import dataclass

            MAX_TITLE = 200


            class InvalidTodo(ValueError):
                """The fields given for a todo break a rule."""


            @dataclass(frozen=True)
            class Todo:
                id: int
                title: str
                done: bool = False


            def parse_changes(data):
                """Checks some of a todo's fields, and returns them cleaned."""
                if not isinstance(data, dict):
                    raise InvalidTodo("expected a JSON object")
                if unknown := sorted(data.keys() - {"title", "done"}):
                    raise InvalidTodo(f"unknown field: {unknown[0]}")
                if not isinstance(data.get("done", False), bool):
                    raise InvalidTodo("done must be true or false")
                if "title" not in data:
                    return dict(data)
                title = data["title"]
                if not isinstance(title, str) or not 0 < len(title.strip()) <= MAX_TITLE:
                    raise InvalidTodo(f"title must be 1 to {MAX_TITLE} characters")
                return {**data, "title": title.strip()}


            def parse_new(data):
                """Checks the fields of a new todo, which must have a title."""
                fields = parse_changes(data)
                if "title" not in fields:
                    raise InvalidTodo("title is required")
                return fields
    answer:
      choice: A frozen dataclass with id, title and done
      rationale: Plain Python keeps the rules free of any framework.
      alternatives: [A Pydantic model, Plain dictionaries]

  - task: *storage
    turns:
      - - { tool: read_file, path: todo/model.py }
      - - tool: write_file
          path: todo/store.py
          content: |
            import sqlite3
            from contextlib import closing
            from pathlib import Path

            from todo.model import Todo

            SCHEMA = """
            CREATE TABLE IF NOT EXISTS todos (
                id INTEGER PRIMARY KEY AUTOINCREMENT,
                title TEXT NOT NULL,
                done INTEGER NOT NULL
            )
            """


            class Store:
                """Keeps todos in a folder. A method gives None for an unknown ID."""

                def __init__(self, folder="data"):
                    Path(folder).mkdir(parents=True, exist_ok=True)
                    self._path = Path(folder) / "todos.db"
                    self._run(SCHEMA)

                def all(self):
                    return self._run("SELECT * FROM todos ORDER BY id")

                def get(self, todo_id):
                    return self._one("SELECT * FROM todos WHERE id = ?", todo_id)

                def add(self, title, done=False):
                    return self._one("INSERT INTO todos VALUES (NULL, ?, ?) RETURNING *", title, done)

                def update(self, todo_id, title=None, done=None):
                    return self._one(
                        "UPDATE todos SET title = coalesce(?, title), done = coalesce(?, done)"
                        " WHERE id = ? RETURNING *",
                        title,
                        done,
                        todo_id,
                    )

                def remove(self, todo_id):
                    return self._one("DELETE FROM todos WHERE id = ? RETURNING *", todo_id)

                def _one(self, sql, *values):
                    return next(iter(self._run(sql, *values)), None)

                def _run(self, sql, *values):
                    with closing(sqlite3.connect(self._path)) as db, db:
                        rows = db.execute(sql, values).fetchall()
                    return [Todo(todo_id, title, bool(done)) for todo_id, title, done in rows]
    answer:
      choice: SQLite
      rationale: It survives restarts and concurrent requests, and the standard library has it.
      alternatives: [A JSON file, PostgreSQL with SQLAlchemy]
      depends_on: [*model]

  - task: *storage
    given: [json-file]
    turns:
      - - { tool: read_file, path: todo/model.py }
      - - &json-store
          tool: write_file
          path: todo/store.py
          content: |
            import json
            from contextlib import contextmanager
            from dataclasses import asdict, replace
            from pathlib import Path
            from threading import Lock

            from todo.model import Todo


            class Store:
                """Keeps todos in a folder. A method gives None for an unknown ID."""

                def __init__(self, folder="data"):
                    Path(folder).mkdir(parents=True, exist_ok=True)
                    self._path = Path(folder) / "todos.json"
                    self._lock = Lock()

                def all(self):
                    return list(self._load()["todos"].values())

                def get(self, todo_id):
                    return self._load()["todos"].get(todo_id)

                def add(self, title, done=False):
                    with self._editing() as state:
                        state["last_id"] += 1
                        todo = Todo(state["last_id"], title, done)
                        state["todos"][todo.id] = todo
                        return todo

                def update(self, todo_id, **changes):
                    with self._editing() as state:
                        todos = state["todos"]
                        if todo_id in todos:
                            todos[todo_id] = replace(todos[todo_id], **changes)
                        return todos.get(todo_id)

                def remove(self, todo_id):
                    with self._editing() as state:
                        return state["todos"].pop(todo_id, None)

                def _load(self):
                    if not self._path.exists():
                        return {"last_id": 0, "todos": {}}
                    state = json.loads(self._path.read_text())
                    return {**state, "todos": {item["id"]: Todo(**item) for item in state["todos"]}}

                @contextmanager
                def _editing(self):
                    with self._lock:
                        state = self._load()
                        yield state
                        todos = [asdict(todo) for todo in state["todos"].values()]
                        # A reader sees the old file or the new one, never half of it.
                        draft = self._path.with_suffix(".tmp")
                        draft.write_text(json.dumps({**state, "todos": todos}, indent=2))
                        draft.replace(self._path)
    answer:
      choice: One JSON file, replaced atomically
      rationale: The user asked for a JSON file. A lock orders the writes of one process.
      alternatives: [A file for each todo, An append-only log]
      depends_on: [*model]

  - task: *design
    turns:
      - - { tool: read_file, path: todo/model.py }
      - - tool: write_file
          path: docs/api.md
          content: |
            # HTTP interface

            Requests and responses are JSON. A todo looks like this:

                {"id": 1, "title": "Buy milk", "done": false}

            `title` has 1 to 200 characters. The server gives the `id`, and never gives one twice.

            | Request | Body | Response |
            |---|---|---|
            | `GET /todos` | | 200, all todos, oldest first |
            | `POST /todos` | `title`, and `done` if wanted | 201, the new todo |
            | `GET /todos/{id}` | | 200, the todo |
            | `PATCH /todos/{id}` | `title`, `done` or both | 200, the changed todo |
            | `DELETE /todos/{id}` | | 204 |

            A bad body gives 400, and an unknown ID 404. Both come with the reason:

                {"error": "title is required"}
    answer:
      choice: REST under /todos, with PATCH for changes
      rationale: Ticking a todo off changes one field, so a client should not have to send them all.
      alternatives: [PUT with the whole todo, GraphQL]
      depends_on: [*model]

  - task: *routes
    turns:
      - &read-for-routes
        - { tool: read_file, path: docs/api.md }
        - { tool: read_file, path: todo/app.py }
        - { tool: read_file, path: todo/store.py }
      - - tool: write_file
          path: todo/routes.py
          content: |
            from dataclasses import asdict

            from flask import Blueprint, abort, request

            from todo.model import InvalidTodo, parse_changes, parse_new


            def add_routes(app, store):
                todos = Blueprint("todos", __name__, url_prefix="/todos")

                @todos.get("")
                def list_todos():
                    return [asdict(todo) for todo in store.all()]

                @todos.post("")
                def create_todo():
                    return asdict(store.add(**parse_new(request.get_json(silent=True)))), 201

                @todos.get("/<int:todo_id>")
                def read_todo(todo_id):
                    return found(store.get(todo_id))

                @todos.patch("/<int:todo_id>")
                def change_todo(todo_id):
                    return found(store.update(todo_id, **parse_changes(request.get_json(silent=True))))

                @todos.delete("/<int:todo_id>")
                def delete_todo(todo_id):
                    found(store.remove(todo_id))
                    return "", 204

                app.register_blueprint(todos)
                app.register_error_handler(InvalidTodo, lambda error: ({"error": str(error)}, 400))
                app.register_error_handler(404, lambda _: ({"error": "not found"}, 404))


            def found(todo):
                if todo is None:
                    abort(404)
                return asdict(todo)
        - &import-routes
          tool: edit_file
          path: todo/app.py
          old_text: "\n\ndef create_app():"
          new_text: "\nfrom todo.routes import add_routes\nfrom todo.store import Store\n\n\ndef create_app(store=None):"
        - &call-routes
          tool: edit_file
          path: todo/app.py
          old_text: "    return app"
          new_text: "    add_routes(app, store or Store())\n    return app"
    answer:
      choice: A Flask blueprint over the store
      rationale: The app is handed its store, so a test can give it an empty one.
      alternatives: [Class-based views]
      depends_on: [*framework, *model, *storage, *design]
      subtasks:
        - task: *api-tests

  - task: *routes
    given: [fastapi]
    turns:
      - *read-for-routes
      - - &fastapi-routes
          tool: write_file
          path: todo/routes.py
          content: |
            from typing import Annotated, Any

            from fastapi import APIRouter, Body, HTTPException
            from fastapi.exceptions import RequestValidationError
            from fastapi.responses import JSONResponse

            from todo.model import InvalidTodo, Todo, parse_changes, parse_new

            Json = Annotated[Any, Body()]


            def add_routes(app, store):
                todos = APIRouter(prefix="/todos")

                @todos.get("")
                def list_todos() -> list[Todo]:
                    return store.all()

                @todos.post("", status_code=201)
                def create_todo(body: Json) -> Todo:
                    return store.add(**parse_new(body))

                @todos.get("/{todo_id:int}")
                def read_todo(todo_id: int) -> Todo:
                    return found(store.get(todo_id))

                @todos.patch("/{todo_id:int}")
                def change_todo(todo_id: int, body: Json) -> Todo:
                    return found(store.update(todo_id, **parse_changes(body)))

                @todos.delete("/{todo_id:int}", status_code=204)
                def delete_todo(todo_id: int) -> None:
                    found(store.remove(todo_id))

                app.include_router(todos)
                app.add_exception_handler(InvalidTodo, lambda _, error: failure(400, str(error)))
                app.add_exception_handler(
                    RequestValidationError, lambda *_: failure(400, "expected a JSON object")
                )
                app.add_exception_handler(404, lambda *_: failure(404, "not found"))


            def found(todo):
                if todo is None:
                    raise HTTPException(404)
                return todo


            def failure(status, reason):
                return JSONResponse({"error": reason}, status)
        - *import-routes
        - *call-routes
    answer:
      choice: A FastAPI router over the store
      rationale: The model checks each body, so errors keep the documented status and shape.
      alternatives: [Pydantic request models]
      depends_on: [*framework, *model, *storage, *design]
      subtasks:
        - task: *api-tests

  - task: *api-tests
    turns:
      - &read-for-api-tests
        - { tool: read_file, path: docs/api.md }
        - { tool: read_file, path: todo/app.py }
      - - tool: write_file
          path: tests/test_api.py
          content: |
            import pytest

            from todo.app import create_app
            from todo.store import Store


            @pytest.fixture
            def client(tmp_path):
                return create_app(Store(tmp_path)).test_client()


            def test_a_todo_is_created_changed_and_deleted(client):
                created = client.post("/todos", json={"title": "Buy milk"})
                assert created.status_code == 201
                assert client.get("/todos").json == [{"id": 1, "title": "Buy milk", "done": False}]

                client.patch("/todos/1", json={"done": True})
                assert client.get("/todos/1").json == {"id": 1, "title": "Buy milk", "done": True}

                assert client.delete("/todos/1").status_code == 204
                assert client.get("/todos").json == []


            @pytest.mark.parametrize(
                "body, reason", [({}, "title is required"), (None, "expected a JSON object")]
            )
            def test_a_bad_body_gives_400(client, body, reason):
                response = client.post("/todos", json=body)
                assert (response.status_code, response.json) == (400, {"error": reason})


            @pytest.mark.parametrize("method", ["GET", "PATCH", "DELETE"])
            def test_an_unknown_id_gives_404(client, method):
                response = client.open("/todos/7", method=method, json={})
                assert (response.status_code, response.json) == (404, {"error": "not found"})
    answer:
      choice: pytest with Flask's test client
      rationale: It covers each documented request with no server to start.
      alternatives: [Requests against a running server]
      depends_on: [*framework, *design]

  - task: *api-tests
    given: [fastapi]
    turns:
      - *read-for-api-tests
      - - &fastapi-tests
          tool: write_file
          path: tests/test_api.py
          content: |
            import pytest
            from fastapi.testclient import TestClient

            from todo.app import create_app
            from todo.store import Store


            @pytest.fixture
            def client(tmp_path):
                return TestClient(create_app(Store(tmp_path)))


            def test_a_todo_is_created_changed_and_deleted(client):
                created = client.post("/todos", json={"title": "Buy milk"})
                assert created.status_code == 201
                assert client.get("/todos").json() == [{"id": 1, "title": "Buy milk", "done": False}]

                client.patch("/todos/1", json={"done": True})
                assert client.get("/todos/1").json() == {"id": 1, "title": "Buy milk", "done": True}

                assert client.delete("/todos/1").status_code == 204
                assert client.get("/todos").json() == []


            @pytest.mark.parametrize(
                "body, reason", [({}, "title is required"), (None, "expected a JSON object")]
            )
            def test_a_bad_body_gives_400(client, body, reason):
                response = client.post("/todos", json=body)
                assert (response.status_code, response.json()) == (400, {"error": reason})


            @pytest.mark.parametrize("method", ["GET", "PATCH", "DELETE"])
            def test_an_unknown_id_gives_404(client, method):
                response = client.request(method, "/todos/7", json={})
                assert (response.status_code, response.json()) == (404, {"error": "not found"})
    answer:
      choice: pytest with FastAPI's TestClient
      rationale: It covers each documented request with no server to start.
      alternatives: [httpx against a running server]
      depends_on: [*framework, *design]

  - task: *unit-tests
    turns:
      - - { tool: read_file, path: todo/model.py }
        - { tool: read_file, path: todo/store.py }
      - - tool: write_file
          path: tests/test_model.py
          content: |
            import pytest

            from todo.model import InvalidTodo, parse_changes, parse_new


            def test_a_title_is_trimmed():
                assert parse_new({"title": "  Buy milk "}) == {"title": "Buy milk"}


            def test_a_change_needs_no_title():
                assert parse_changes({"done": True}) == {"done": True}


            @pytest.mark.parametrize(
                "data",
                [[], {}, {"title": " "}, {"title": "x" * 201}, {"title": "x", "done": 1}, {"id": 1}],
            )
            def test_bad_fields_are_refused(data):
                with pytest.raises(InvalidTodo):
                    parse_new(data)
        - tool: write_file
          path: tests/test_store.py
          content: |
            from todo.model import Todo
            from todo.store import Store


            def test_todos_outlive_the_store(tmp_path):
                Store(tmp_path).add("Buy milk")
                assert Store(tmp_path).all() == [Todo(1, "Buy milk")]


            def test_an_update_keeps_the_other_fields(tmp_path):
                store = Store(tmp_path)
                todo = store.add("Buy milk", done=True)
                assert store.update(todo.id, done=False) == Todo(todo.id, "Buy milk")


            def test_an_id_is_never_given_twice(tmp_path):
                store = Store(tmp_path)
                first = store.add("Buy milk")
                store.remove(first.id)
                assert store.add("Buy bread").id != first.id
                assert store.get(first.id) is None
    answer:
      choice: pytest, on a real store in a temporary folder
      rationale: The store is quick enough to need no mock.
      alternatives: [A mocked store]
      depends_on: [*model, *storage]

  - task: *guide
    turns:
      - - { tool: read_file, path: README.md }
        - { tool: read_file, path: docs/api.md }
      - - tool: edit_file
          path: README.md
          old_text: "## Conventions"
          new_text: |-
            ## Quick start

                python -m venv .venv && . .venv/bin/activate
                pip install -r requirements.txt pytest
                pytest
                python -m todo

            Then, in another terminal:

                curl localhost:8000/todos -H 'content-type: application/json' -d '{"title": "Buy milk"}'
                curl localhost:8000/todos

            [docs/api.md](docs/api.md) lists every request.

            ## Conventions
    answer:
      choice: Four commands, then two curl examples
      rationale: It uses only the project's conventions and the documented interface.
      alternatives: [A separate tutorial]
      depends_on: [*design]

  - task: *ci
    turns:
      - - tool: write_file
          path: .github/workflows/test.yml
          content: |
            name: Test
            on: [push, pull_request]
            jobs:
              test:
                runs-on: ubuntu-latest
                strategy:
                  matrix:
                    python: ["3.10", "3.13"]
                steps:
                  - uses: actions/checkout@v4
                  - uses: actions/setup-python@v5
                    with:
                      python-version: ${{ matrix.python }}
                  - run: pip install -r requirements.txt pytest
                  - run: pytest
        - tool: write_file
          path: .gitignore
          content: |
            __pycache__/
            .pytest_cache/
            .venv/
            data/
    answer:
      choice: GitHub Actions on Python 3.10 and 3.13
      rationale: It tests the oldest Python that the project allows, and a recent one. What a test run leaves behind is ignored.
      alternatives: [GitLab CI, tox]

  - task: *export
    given: [export]
    turns:
      - - { tool: read_file, path: todo/model.py }
        - { tool: read_file, path: todo/store.py }
      - - tool: write_file
          path: todo/export.py
          content: |
            """Prints all todos as CSV: python -m todo.export > todos.csv"""

            import csv
            import sys
            from dataclasses import astuple, fields

            from todo.model import Todo
            from todo.store import Store


            def export(store, out):
                writer = csv.writer(out, lineterminator="\n")
                writer.writerow(field.name for field in fields(Todo))
                writer.writerows(astuple(todo) for todo in store.all())


            if __name__ == "__main__":
                export(Store(), sys.stdout)
        - tool: write_file
          path: tests/test_export.py
          content: |
            from io import StringIO

            from todo.export import export
            from todo.store import Store


            def test_a_comma_in_a_title_is_quoted(tmp_path):
                store = Store(tmp_path)
                store.add("Buy milk, bread")
                out = StringIO()
                export(store, out)
                assert out.getvalue() == 'id,title,done\n1,"Buy milk, bread",False\n'
    answer:
      choice: python -m todo.export, printing to stdout
      rationale: It reads the store directly, so the server need not be running.
      alternatives: [A /todos.csv route]
      depends_on: [*model, *storage]

  # The same two corrections, made in place. `updates` holds tasks, as `depends_on` does.
  - task: *framework
    kind: edit
    given: [fastapi]
    turns:
      - - { tool: read_file, path: todo/app.py }
        - { tool: read_file, path: todo/routes.py }
        - { tool: read_file, path: tests/test_api.py }
      - - *fastapi-requirements
        - *fastapi-main
        - *fastapi-routes
        - *fastapi-tests
        - tool: edit_file
          path: todo/app.py
          old_text: from flask import Flask
          new_text: from fastapi import FastAPI
        - tool: edit_file
          path: todo/app.py
          old_text: Flask(__name__)
          new_text: FastAPI(title="Todo")
    answer:
      choice: FastAPI on Uvicorn
      rationale: The user asked for FastAPI. Uvicorn serves it, and its test client needs httpx.
      alternatives: [FastAPI on Hypercorn]
      updates:
        - { task: *routes, choice: A FastAPI router over the store }
        - { task: *api-tests, choice: pytest with FastAPI's test client }

  - task: *storage
    kind: edit
    given: [json-file]
    turns:
      - - { tool: read_file, path: todo/store.py }
      - - *json-store
    answer:
      choice: One JSON file, replaced atomically
      rationale: The user asked for a JSON file. A lock orders the writes of one process.
      alternatives: [A file for each todo, An append-only log]
