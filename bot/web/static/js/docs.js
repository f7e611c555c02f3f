// Starts Swagger UI, which sends the page's cookie along, so that whoever is signed in can try the API.

/** @type {(options: object) => void} */
const swagger = Reflect.get(window, "SwaggerUIBundle");

swagger({ url: "/openapi.json", dom_id: "#swagger", deepLinking: true, validatorUrl: null, defaultModelsExpandDepth: 0 });

export {};
